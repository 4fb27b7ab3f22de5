// Programs that run at once must not write one another's files, nor the user's.
#pragma once

#include <filesystem>

namespace parity::programs {

/// Makes a stand-in for the working folder under `root`, and gives its path. What has been written
/// there since `since` is copied, as the programs will write it again. All else is a link.
std::string stand_in_for_working_folder(const std::string& root,
                                        std::filesystem::file_time_type since,
                                        const std::string& left_out);

}  // namespace parity::programs
