# Make openshift-install mean the shim. A function cannot set argv[0], so an option stands for the name.
function openshift-install {
    command oi-shim --shim-as-installer "$@"
}
complete -o default -F _oi_shim openshift-install

if alias openshift-install >/dev/null 2>&1; then
    echo "oi-shim: warning: your alias for openshift-install comes before the shim. Remove it from ~/.bashrc." >&2
fi
