# Completion for oi-shim.
function __oi_shim_complete
    set -l token (commandline --current-token --cut-at-cursor)
    set -l before (commandline --current-process --cut-at-cursor --tokenize | string escape)
    set -l answer (command oi-shim shell-init --complete="$before $token" 2>/dev/null)
    set -l head (string split --max 1 ' ' -- "$answer[1]")
    set -l lead "$head[2]"
    set -l value (string sub --start (math (string length -- "$lead") + 1) -- "$token")

    set -l candidates
    switch "$head[1]"
        case words
            set candidates $answer[2..-1]
        case directories
            set candidates (__fish_complete_directories "$value")
        case '*'
            set candidates (__fish_complete_path "$value")
    end
    string join -- \n "$lead"$candidates
end
complete -c oi-shim --erase
complete -c oi-shim --no-files --keep-order --arguments '(__oi_shim_complete)'
