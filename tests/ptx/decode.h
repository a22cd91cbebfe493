// From the text of a function to its instructions.
#pragma once

#include "ptx/module.h"

namespace logaddexp::ptx {

// The tokens start at `.entry` or `.func`. Throws Unknown.
void decode(Tokens tokens, Module& module, Function& function);

}  // namespace logaddexp::ptx
