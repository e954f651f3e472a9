#compdef oi-shim
# Completion for oi-shim. A file that only defines its function can be sourced or put on fpath as _oi-shim.
_oi-shim() {
    local line="${words[1,CURRENT-1]} $PREFIX" kind lead
    local -a answer candidates
    answer=("${(@f)$(command oi-shim shell-init --complete="$line" 2>/dev/null)}")
    read -r kind lead <<<"$answer[1]"
    compset -P "${(b)lead}"

    case $kind in
    words)
        candidates=("${(@)answer[2,-1]/$'\t'/:}")
        _describe oi-shim candidates
        ;;
    directories) _files -/ ;;
    *) _files ;;
    esac
}
