# Make openshift-install mean the shim. A function cannot set argv[0], so an option stands for the name.
function openshift-install --description 'Run the OpenShift installer through oi-shim'
    command oi-shim --shim-as-installer $argv
end
complete -c openshift-install --erase
complete -c openshift-install --no-files --keep-order --arguments '(__oi_shim_complete)'
