# Completion for oi-shim. It keeps to bash 3.2, which is what macOS has.
_oi_shim() {
    local kind lead candidate
    COMPREPLY=()
    {
        read -r kind lead
        # Readline starts a new word after the = of --flag=, unless the user has told it not to.
        [[ $2 == "$lead"* ]] || lead=
        while read -r candidate; do
            candidate=${candidate%%$'\t'*}
            [[ $candidate != *' '* ]] || compopt -o filenames 2>/dev/null # Makes readline quote it.
            COMPREPLY+=("$lead$candidate")
        done
    } <<<"$(command oi-shim shell-init --complete="${COMP_LINE:0:COMP_POINT}" 2>/dev/null)"

    # Bash 3.2 has no compopt, and offers files whenever nothing else fits.
    case $kind in
    words) compopt +o default 2>/dev/null ;;
    directories) compopt +o default -o dirnames 2>/dev/null ;;
    esac
    return 0
}
complete -o default -F _oi_shim oi-shim
