#pragma once

namespace parity::report {

/// `Fields<T>::visit(value, file)` calls, for each member of T, one of
///   file.required(key, member)   always written; a file without it is refused
///   file.always(key, member)     always written
///   file.if_set(key, member)     written unless it is empty or zero
///   file.or_null(key, member)    an optional, written as null if it is empty
///   file.distance(key, member)   as `always`, for numbers that may be negative, infinite or NaN
///   file.distances(key, member)  the same as `if_set`, for a container of them
///   file.inlined(key, member)    an optional whose own keys stand beside these, `key` among them
template <class T>
struct Fields;

}  // namespace parity::report
