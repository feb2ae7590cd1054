#compdef covey

_covey() {
    local word about
    local -a offers
    command covey complete -- "${(@Q)words[2,CURRENT]}" 2>/dev/null | while IFS=$'\t' read -r word about; do
        offers+=("${word//:/\\:}${about:+:$about}")
    done
    if (( $#offers )); then _describe covey offers; else _files; fi
}

if [[ $funcstack[1] == _covey ]]; then _covey "$@"; else compdef _covey covey; fi
