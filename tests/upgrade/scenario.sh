# shellcheck shell=sh
# shellcheck disable=SC2034 # The scripts that source this file use its variables.
# What create-sender-fixture and create-inbox-fixture share. Their argument is a clone of a released
# commit that has been built in build-release. Leaves the shell in the repository $root/work.

here=$(dirname "$(realpath "$0")")
release=$(realpath "${1:?usage: ${0##*/} RELEASED-CLONE}")
prefix=$release/build-release
scratch=$(mktemp -d)
root=$scratch/root
export HOME="$scratch" XDG_CONFIG_HOME="$root/config" XDG_STATE_HOME="$root/state" \
    PATH="$prefix/bin:$PATH" GIT_CONFIG_NOSYSTEM=1 LC_ALL=C.UTF-8
fixtures=$here/fixtures/$(githook --version | cut -d ' ' -f 2)

server_pids=
clean_up() {
    # shellcheck disable=SC2086 # One argument for each process.
    kill -KILL $server_pids 2>/dev/null || true
    githook stop >/dev/null
    rm -rf "$scratch"
}
trap clean_up EXIT

wait_until() {
    for _ in $(seq 600); do
        if "$@" >/dev/null; then return; fi
        sleep 0.05
    done
    echo "timed out waiting for: $*" >&2
    exit 1
}

# start_server ADDRESS COMMAND...: runs `githook COMMAND` and sets server_pid and server_url.
start_server() {
    address=$1
    shift
    output=$(mktemp -p "$scratch")
    githook "$@" --listen "$address" >"$output" &
    server_pid=$!
    server_pids="$server_pids $server_pid"
    wait_until grep -q http:// "$output"
    server_url=$(grep -o -m 1 'http://[0-9.:]*' "$output")
}

stop_server() {
    kill -KILL "$1"
    wait "$1" 2>/dev/null || true
    server_pids=$(echo "$server_pids " | sed "s/ $1 / /")
}

# commit SUBJECT BRANCH: adds a commit to the branch, which starts at main.
commit() {
    git switch -q "$2" 2>/dev/null || git switch -qc "$2" main
    git commit -q --allow-empty -m "$1"
}

# push SUBJECT BRANCH [OPTION...]
push() {
    commit "$1" "$2"
    branch=$2
    shift 2
    git push -q "$@" origin "$branch"
}

# find_event SUBJECT STATE: prints the id of that push's event; fails unless a delivery has STATE.
find_event() {
    githook log --json --state "$2" |
        jq -ser --arg subject "$1" 'map(select(.summary | endswith($subject)))[0].event_id'
}

# The remote has a forge's URL, so that no id depends on a path. Its ssh runs the command here; with
# REFUSE_FETCH it fails for `git ls-remote`.
mkdir -p "$root/acme" "$root/expected"
cat >"$root/ssh" <<'END'
case $REFUSE_FETCH:$2 in 1:*upload-pack*) exit 255 ;; esac
cd "${0%/*}" && eval "$2"
END
git config --global user.name "A Developer"
git config --global user.email dev@example.com
git config --global init.defaultBranch main
git init -q --template= --bare "$root/acme/shop.git"
git init -q --template= "$root/work"
cd "$root/work" || exit
git config core.sshCommand "sh $root/ssh"
git config ssh.variant simple
git remote add origin git@git.test:acme/shop.git
git commit -q --allow-empty -m First
git push -qu origin main
