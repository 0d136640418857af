# --help, the man page and the completions of the install in $1 agree with each other.
export PATH=$1/bin:$PATH
share=$1/share
touch scene.glb

groff -man -ww -Tascii -P-cbou -rLL=2000n "$share/man/man1/wavetrace.1" >manual 2>warnings
test ! -s warnings

# Each prints what its shell offers at the end of the command line $1, one word a line.
offer_bash() (
    set +eux
    source "$share/bash-completion/completions/wavetrace"
    read -ra COMP_WORDS <<<"$1."
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    COMP_WORDS[-1]=${COMP_WORDS[-1]%.}
    _wavetrace
    printf '%s\n' "${COMPREPLY[@]}"
)
offer_fish() {
    XDG_DATA_HOME=$PWD XDG_CONFIG_HOME=$PWD fish --no-config -c 'source $argv[1]; complete -C $argv[2]' \
        "$share/fish/vendor_completions.d/wavetrace.fish" "$1" | cut -f 1
}
offer_zsh() { timeout 60 zsh -f "$CHECKS/offer.zsh" "$share/zsh/site-functions" "$1"; }

offers() { diff <("offer_$1" "$2" | sort -u) <(printf '%s\n' "${@:3}" | sort -u); }

commands=$(wavetrace --help | sed -n 's/^  \([a-z]*\)   *[A-Z].*/\1/p')
test "$(wc -w <<<"$commands")" -ge 8
for command in $commands; do
    wavetrace "$command" --help >help
    grep -A 9 '^Examples:' help | grep "wavetrace $command"
    options=$(grep -oP '^  (-., )?\K--[a-z0-9-]+' help)
    test ! "$(grep -oP -- '--[a-z0-9-]+' manual | grep -vxFf - <(echo "$options"))"
    for shell in bash fish zsh; do offers $shell "wavetrace $command --" --help $options; done
done
for shell in bash fish zsh; do
    offers $shell 'wavetrace re' render
    offers $shell 'wavetrace render scen' scene.glb
    offers $shell 'wavetrace render scene.glb --tonemap a' aces agx
    offers $shell 'wavetrace render scene.glb --env stu' studio
    offers $shell 'wavetrace render scene.glb -o scen' scene.glb
    "offer_$shell" 'wavetrace render scene.glb --aov depth,norm' | grep -xE '(depth,)?normal'
done
