#include "glue.hpp"

parity::Launch prepare_wrapped(parity::Workspace& w) { return prepare_chain(w); }
