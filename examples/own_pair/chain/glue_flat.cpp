#include "glue.hpp"

parity::Launch prepare_flat(parity::Workspace& w) { return prepare_chain(w); }
