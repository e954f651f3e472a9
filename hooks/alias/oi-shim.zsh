# Make openshift-install mean the shim. A function cannot set argv[0], so an option stands for the name.
function openshift-install {
    command oi-shim --shim-as-installer "$@"
}

# compinit forgets what was registered before it, and .zshrc may run it later or never: wait for the prompt.
_oi-shim-register() {
    add-zsh-hook -d precmd _oi-shim-register
    (( ${+functions[compdef]} )) || { autoload -Uz compinit && compinit -i; }
    compdef _oi-shim oi-shim openshift-install
}
autoload -Uz add-zsh-hook
add-zsh-hook precmd _oi-shim-register

if (( ${+aliases[openshift-install]} )); then
    echo "oi-shim: warning: your alias for openshift-install comes before the shim. Remove it from ~/.zshrc." >&2
fi
