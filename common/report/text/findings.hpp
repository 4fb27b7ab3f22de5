// The only place where findings become words.
#pragma once

#include <string>
#include <vector>

#include "core/model/outcome.hpp"

namespace parity::report {

/// A kind that this version does not know, or one that lacks a name, gives the kind's name.
std::string sentence(const Finding& finding);
bool has_wording(FindingKind kind);

/// Adds each finding's sentence to the row's faults, notes or causes, unless it is there already.
void put_into_words(Result& row);
void put_into_words(Record& record);

/// A few words for each reason not to take a row's ratios at face value.
std::vector<std::string> caveats(const Result& row);

/// The verdict, marked if the row is vacuous.
std::string marked_verdict(const Result& row);
std::string words_for(NotShown reason);

}  // namespace parity::report
