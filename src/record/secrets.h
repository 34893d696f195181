// Reports are shared, so passwords, keys and tokens are masked before a command line is stored anywhere.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wg::record {

// A command's words, with *** for each secret: the value of an option, variable, header or URL parameter with a
// secret's name, a URL's credentials, a token of a well-known form, and the value of such a variable of this process,
// or of the environment in which the command was recorded.
std::vector<std::string> without_secrets(std::vector<std::string> words,
                                         const std::map<std::string, std::string>& recorded = {});

// The same for a whole line, as a shell or another profiler has it.
std::string line_without_secrets(std::string_view line);

}  // namespace wg::record
