# offer.zsh FOLDER LINE: prints what zsh offers at the end of LINE, with FOLDER's completions.
# zsh completes only at a terminal, so this types into a second zsh and records its calls of compadd.
zmodload zsh/zpty
export FOLDER=$1 OFFERS=$PWD/offers
: >$OFFERS
>setup.zsh <<'SETUP'
fpath=($FOLDER $fpath)
autoload -U compinit && compinit -u -d $PWD/compdump
compadd() {
    local -a found
    if [[ ${@[1,(i)(-|--)]} != *-(O|A|D)\ * ]]; then
        builtin compadd -O found "$@"
        ((!$#found)) || print -rl -- $found >>$OFFERS
    fi
    builtin compadd "$@"
}
unsetopt auto_list
finish() { zle complete-word; print FINISHED }
zle -N finish
bindkey '^T' finish
print READY
SETUP
zpty shell zsh -f -i
zpty -w shell 'source ./setup.zsh'
zpty -r shell seen '*READY*'
zpty -w -n shell "$2"$'\C-T'
zpty -r shell seen '*FINISHED*'
zpty -d shell
cat $OFFERS
