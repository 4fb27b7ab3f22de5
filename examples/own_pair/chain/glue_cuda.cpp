#include "glue.hpp"

parity::Launch prepare_cuda(parity::Workspace& w) { return prepare_chain(w); }
