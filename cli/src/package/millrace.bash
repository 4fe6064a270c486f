# Completion for bash, and for zsh after bashcompinit.
# shellcheck source=/dev/null
source <(millrace generate-completion)
