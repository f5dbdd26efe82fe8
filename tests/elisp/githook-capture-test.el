;;; githook-capture-test.el --- What Magit does becomes events  -*- lexical-binding: t; no-byte-compile: t -*-

(require 'githook-sandbox)

(defconst capture-none (make-string 40 ?0))

(defun capture-pushes ()
  "Return the pushes received since the last call, in the order of their refs."
  (prog1 (seq-sort-by #'car #'string<
                      (sandbox-fields "git.push" :ref :before :after :evidence))
    (setq sandbox-requests nil)))

(defun capture-spool ()
  (directory-files (sandbox-path "state/githook/spool") nil "\\`[^.]"))

(sandbox-deftest a-push-seen-by-magit-and-the-hook-is-one-signed-event
  (let ((secret (sandbox-add-endpoint))
        (before (magit-rev-parse "HEAD"))
        (after (sandbox-commit "Café 🎉")))
    (githook-mode)
    (sandbox-push)
    (sandbox-wait (sandbox-said "push \"main: Café 🎉\" delivered to deploy"))
    (pcase-let ((`(,headers . ,body) (car sandbox-requests)))
      (should (equal (cdr (assoc "x-webhook-signature" headers))
                     (concat "sha256="
                             (mapconcat (lambda (byte) (format "%02x" byte))
                                        (gnutls-hash-mac
                                         'SHA256 (encode-coding-string secret 'utf-8)
                                         (concat (cdr (assoc "x-webhook-timestamp" headers))
                                                 "." body))
                                        "")))))
    (should (equal (capture-pushes) `(("refs/heads/main" ,before ,after "confirmed"))))))

(sandbox-deftest a-conflicted-merge-is-an-event-once-committed
  (sandbox-sh "git checkout -qb topic; echo a >file; git add file; git commit -qm Theirs
               git checkout -q main; echo b >file; git add file; git commit -qm Ours")
  (sandbox-add-endpoint)
  (githook-mode)
  (sandbox-expect-git-failure (sandbox-magit #'magit-merge-plain "topic"))
  (sandbox-magit #'magit-run-git "merge" "--abort")
  (sandbox-expect-git-failure (sandbox-magit #'magit-merge-plain "topic"))
  (should-not (sandbox-fields "git.merge" :merge_commit))
  (sandbox-magit #'magit-run-git "commit" "--all" "--no-edit")
  (should (equal (sandbox-fields "git.merge" :source_branch :merge_commit)
                 `(("topic" ,(magit-rev-parse "HEAD"))))))

(sandbox-deftest tags-and-merges-arrive-unasked
  (sandbox-add-endpoint)
  (githook-mode)
  (sandbox-magit #'magit-tag-create "v1.0.0" "main" '("--annotate" "--message=One"))
  (sandbox-wait (sandbox-received "git.tag.created"))
  (sandbox-sh "git checkout -qb topic; git commit -q --allow-empty -m Topic; git checkout -q main")
  (sandbox-magit #'magit-merge-plain "topic" '("--no-ff"))
  (sandbox-wait (sandbox-received "git.merge"))
  (sandbox-magit #'magit-push-tag "v1.0.0" "origin" nil)
  (should (equal (sandbox-fields "git.tag.created" :tag_name :annotated) '(("v1.0.0" t))))
  (should (equal (sandbox-fields "git.merge" :source_branch :merge_commit)
                 `(("topic" ,(magit-rev-parse "HEAD")))))
  (should (equal (sandbox-fields "git.release.published" :tag_name) '(("v1.0.0")))))

;;;; Without the hook

(ert-deftest only-pushes-from-this-repository-are-reported ()
  (should (githook--push-p '("--no-pager" "-c" "color.ui=false" "push" "-v")))
  (dolist (words '(("stash" "push") ("-c" "push" "fetch") ("-C" "../other" "push")
                   ("--git-dir=../other" "push") ()))
    (should-not (githook--push-p words))))

(defun capture-http-backend (method target headers body)
  (pcase-let* ((`(,path ,query) (split-string target "?"))
               (process-environment
                `(,(concat "GIT_PROJECT_ROOT=" sandbox-root) "GIT_HTTP_EXPORT_ALL=1"
                  "REMOTE_USER=dev" ,(concat "REQUEST_METHOD=" method)
                  ,(concat "PATH_INFO=" path) ,(concat "QUERY_STRING=" query)
                  ,(concat "CONTENT_TYPE=" (cdr (assoc "content-type" headers)))
                  ,@process-environment))
               (coding-system-for-read 'binary)
               (coding-system-for-write 'binary))
    (with-temp-buffer
      (set-buffer-multibyte nil)
      (call-process-region body nil "git" nil '(t nil) nil "http-backend")
      (buffer-string))))

(defun capture-use-transport (transport)
  (pcase transport
    ('ssh
     (with-temp-file (sandbox-path "ssh")
       (insert "#!/bin/sh\nshift $(($# - 1))\n"
               "exec env -u GIT_TRACE_PACKET -u GITHOOK_REPORT sh -c \"$1\"\n"))
     (set-file-modes (sandbox-path "ssh") #o700)
     (push (concat "GIT_SSH_COMMAND=" (sandbox-path "ssh")) process-environment)
     (magit-set (concat "git@example.test:" (sandbox-path "remote.git")) "remote.origin.url"))
    ('http
     (magit-set (concat (string-replace "//" "//dev:TOKEN4711@"
                                        (sandbox-serve #'capture-http-backend))
                        "/remote.git")
                "remote.origin.url"))))

(defun capture-check-exact-pushes (transport bypass)
  "Make every kind of push over TRANSPORT, with the hook out of play by BYPASS."
  (capture-use-transport transport)
  (when (eq bypass 'hooks-path)
    (sandbox-sh "mkdir -p .husky/_; printf '#!/bin/sh\\n' >.husky/_/pre-push
                 chmod +x .husky/_/pre-push; git add .husky; git commit -qm Husky
                 git push -q; git config core.hooksPath .husky/_"))
  (sandbox-sh "cd ../remote.git
               printf '#!/bin/sh\\ntest $1 != refs/heads/locked\\n' >hooks/update
               chmod +x hooks/update")
  (sandbox-add-endpoint)
  (githook-mode)
  (let ((a (magit-rev-parse "HEAD"))
        (b (sandbox-commit "B"))
        (tag (sandbox-sh "git tag -am One t1; git rev-parse t1"))
        (pushed (lambda (&rest words)
                  (sandbox-magit #'magit-push-refspecs "origin" words
                                 (and (eq bypass 'no-verify) '("--no-verify")))
                  (mapcar (lambda (push)
                            (should (member "confirmed" push))
                            (butlast push))
                          (capture-pushes)))))
    (should-not (funcall pushed "--dry-run" "main" "t1"))
    (should (equal (funcall pushed "main") `(("refs/heads/main" ,a ,b))))
    (should-not (funcall pushed "main"))
    (should (equal (funcall pushed "t1") `(("refs/tags/t1" ,capture-none ,tag))))
    (sandbox-expect-git-failure
      (should-not (funcall pushed "--atomic" "main:locked" "main:other"))
      (should (equal (funcall pushed "main:locked" "main:other")
                     `(("refs/heads/other" ,capture-none ,b))))
      (should-not (funcall pushed (concat a ":main"))))
    (should (equal (funcall pushed (concat "+" a ":main") ":other" ":t1")
                   `(("refs/heads/main" ,b ,a)
                     ("refs/heads/other" ,b ,capture-none)
                     ("refs/tags/t1" ,tag ,capture-none))))
    (should-not (funcall pushed ":refs/heads/absent"))
    (should (equal (funcall pushed "HEAD:refs/for/main")
                   `(("refs/for/main" ,capture-none ,b))))
    (should (equal (funcall pushed "main:größe/🎉7" "t1:refs/tags/größe/🎉7" "main:(odd)->é")
                   `(("refs/heads/(odd)->é" ,capture-none ,b)
                     ("refs/heads/größe/🎉7" ,capture-none ,b)
                     ("refs/tags/größe/🎉7" ,capture-none ,tag))))
    (sandbox-expect-git-failure
      (should (equal (funcall pushed "--porcelain" "main" "main:locked" ":refs/heads/größe/🎉7")
                     `(("refs/heads/größe/🎉7" ,b ,capture-none)
                       ("refs/heads/main" ,a ,b))))
      (should (equal (funcall pushed "--quiet" "main:quiet" "main:locked")
                     `(("refs/heads/quiet" ,capture-none ,b)))))
    (should-not (funcall pushed "--quiet" "--dry-run" ":quiet")))
  (sandbox-wait (not (capture-spool)))
  (should (equal (magit-get "core.hooksPath") (and (eq bypass 'hooks-path) ".husky/_")))
  (should (equal (sandbox-sh "git status --porcelain") ""))
  (should (equal (sandbox-run "grep" "-rl" "TOKEN4711" "../state" "../config") '(1 . ""))))

(sandbox-deftest unverified-local-pushes-are-exact
  (capture-check-exact-pushes 'local 'no-verify))
(sandbox-deftest unverified-ssh-pushes-are-exact
  (capture-check-exact-pushes 'ssh 'no-verify))
(sandbox-deftest unverified-http-pushes-are-exact
  (capture-check-exact-pushes 'http 'no-verify))
(sandbox-deftest local-pushes-are-exact-under-another-tools-hooks
  (capture-check-exact-pushes 'local 'hooks-path))
(sandbox-deftest ssh-pushes-are-exact-under-another-tools-hooks
  (capture-check-exact-pushes 'ssh 'hooks-path))
(sandbox-deftest http-pushes-are-exact-under-another-tools-hooks
  (capture-check-exact-pushes 'http 'hooks-path))
(sandbox-deftest pushes-seen-by-the-hook-too-are-exact
  (capture-check-exact-pushes 'local nil))

(sandbox-deftest each-push-url-is-an-event
  (sandbox-sh "git clone -q --bare ../remote.git ../mirror.git
               git remote set-url --add --push origin \"${PWD%/*}/remote.git\"
               git remote set-url --add --push origin \"${PWD%/*}/mirror.git\"")
  (sandbox-add-endpoint)
  (githook-mode)
  (sandbox-commit "Twice")
  (sandbox-push "--no-verify")
  (should (equal (mapcar (lambda (fields) (file-name-base (plist-get (car fields) :url)))
                         (sandbox-fields "git.push" :remote))
                 '("remote" "mirror"))))

(sandbox-deftest synchronous-and-typed-pushes-are-exact
  (sandbox-add-endpoint)
  (githook-mode)
  (sandbox-sh "git tag one; git tag two")
  (magit-call-git "push" "--no-verify" "origin" "one")
  (sandbox-magit #'magit-git-command "git push --no-verify origin 'two'")
  (should (equal (sandbox-fields "git.push" :ref :evidence)
                 '(("refs/tags/one" "confirmed") ("refs/tags/two" "confirmed")))))

(sandbox-deftest a-quiet-unverified-tag-is-left-to-the-user
  (sandbox-add-endpoint "--event" "git.push")
  (githook-mode)
  (sandbox-sh "git tag hushed")
  (sandbox-magit #'magit-git-command "git push --quiet --no-verify origin hushed")
  (sandbox-wait (sandbox-said "1 push is undecided"))
  (should-not sandbox-requests))

(sandbox-deftest a-push-through-a-remote-helper-is-not-lost
  (with-temp-file (sandbox-path "home/git-remote-relay")
    (insert "#!/bin/sh
      while read -r verb refs; do case $verb in
        capabilities) printf 'push\\n\\n' ;;
        list) git ls-remote --heads \"$2\" | tr '\\t' ' '; echo ;;
        push) read -r _; git --git-dir=\"$2\" fetch -q . \"$refs\" >&2
              printf 'ok %s\\n\\n' \"${refs#*:}\" ;;
        *) exit ;;
      esac; done"))
  (set-file-modes (sandbox-path "home/git-remote-relay") #o700)
  (setenv "PATH" (concat (sandbox-path "home:") (getenv "PATH")))
  (setenv "GITHOOK_EXIT_STATUS" "0")
  (magit-set (concat "relay::" (sandbox-path "remote.git")) "remote.origin.url")
  (sandbox-add-endpoint)
  (githook-mode)
  (let ((commit (sandbox-commit "Relayed")))
    (sandbox-push)
    (should (equal (sandbox-fields "git.push" :after :evidence) `((,commit "confirmed"))))))

(sandbox-deftest a-push-by-another-tools-hook-is-not-ours
  (sandbox-sh "git clone -q ../remote.git ../docs; git -C ../docs tag docs; mkdir ../hooks
               printf '#!/bin/sh\\ngit -C ../docs push -q origin docs\\n' >../hooks/pre-push
               chmod +x ../hooks/pre-push; git config core.hooksPath ../hooks")
  (sandbox-add-endpoint)
  (githook-mode)
  (sandbox-commit "Ours")
  (sandbox-push)
  (should (equal (sandbox-sh "git -C ../remote.git tag") "docs"))
  (should (equal (sandbox-fields "git.push" :ref) '(("refs/heads/main")))))

(sandbox-deftest a-deletion-by-a-hook-that-then-refuses-is-not-ours
  (sandbox-sh "git clone -q --bare ../remote.git ../docs.git; git -C ../docs.git branch old
               git clone -q ../docs.git ../docs; mkdir ../hooks
               printf '#!/bin/sh\\ngit -C ../docs push origin :old; exit 1\\n' >../hooks/pre-push
               chmod +x ../hooks/pre-push; git config core.hooksPath ../hooks")
  (sandbox-add-endpoint "--remote" "*")
  (githook-mode)
  (sandbox-commit "Refused")
  (sandbox-expect-git-failure (sandbox-push))
  (should (equal (sandbox-sh "git -C ../docs.git branch --list old") ""))
  (should-not (sandbox-fields "git.push" :ref)))

(sandbox-deftest a-submodules-push-is-its-own-event
  (sandbox-sh "git clone -q --bare ../remote.git ../library.git
               git -c protocol.file.allow=always submodule -q add \"${PWD%/*}/library.git\"
               git commit -qm Library; git push -q")
  (sandbox-add-endpoint "--remote" "*" "--repository" (sandbox-path "**"))
  (sandbox-sh "githook enable; githook enable library")
  (githook-mode)
  (dolist (options '(() ("--no-verify") ("--no-verify" "--quiet")))
    (let ((inner (sandbox-sh "cd library; git commit -q --allow-empty -m Inner; git rev-parse @"))
          (outer (sandbox-sh "git commit -qam Outer; git rev-parse @")))
      (apply #'sandbox-push "--recurse-submodules=on-demand" options)
      (should (equal (seq-sort-by #'car #'string<
                                  (mapcar (pcase-lambda (`(,remote ,after ,evidence))
                                            (should (equal evidence "confirmed"))
                                            (list (file-name-base (plist-get remote :url)) after))
                                          (sandbox-fields "git.push" :remote :after :evidence)))
                     `(("library" ,inner) ("remote" ,outer))))
      (setq sandbox-requests nil)))
  (sandbox-wait (not (capture-spool))))

(sandbox-deftest a-ref-that-the-remote-stores-under-another-name-is-an-event
  (with-temp-file (sandbox-path "remote.git/hooks/proc-receive")
    (insert "#!/bin/sh\nprintf 000dversion=10000%s%s0000 '0014ok refs/for/main'"
            " '0023option refname refs/pull/7/head'\ncat >/dev/null\n"))
  (sandbox-sh "cd ../remote.git; chmod +x hooks/proc-receive
               git config receive.procReceiveRefs refs/for")
  (sandbox-add-endpoint)
  (githook-mode)
  (setenv "GITHOOK_EXIT_STATUS" "0")
  (dolist (options '(() ("--no-verify")))
    (let ((commit (sandbox-commit "For review")))
      (sandbox-magit #'magit-push-refspecs "origin" '("HEAD:refs/for/main") options)
      (should (equal (capture-pushes) `(("refs/for/main" ,capture-none ,commit "confirmed")))))))

(sandbox-deftest renaming-and-deleting-a-remote-branch-are-exact
  (sandbox-sh "git branch old; git push -q origin old; git config remote.pushDefault origin
               git config core.hooksPath ../elsewhere")
  (sandbox-add-endpoint)
  (githook-mode)
  (let ((head (magit-rev-parse "HEAD"))
        (magit-no-confirm t))
    (setq sandbox-answers '(t))
    (sandbox-magit #'magit-branch-rename "old" "new")
    (should (equal (capture-pushes) `(("refs/heads/new" ,capture-none ,head "confirmed")
                                      ("refs/heads/old" ,head ,capture-none "confirmed"))))
    (setq sandbox-answers '(t))
    (sandbox-magit #'magit-branch-delete '("origin/new"))
    (setq sandbox-answers nil)
    (should (equal (capture-pushes) `(("refs/heads/new" ,head ,capture-none "confirmed"))))))

(sandbox-deftest a-push-waits-privately-for-an-agent-that-is-down
  (sandbox-add-endpoint)
  (sandbox-sh "githook stop; git tag later")
  (let ((process-environment (cons "GITHOOK_AUTOSTART=0" process-environment)))
    (githook-mode)
    (sandbox-magit #'magit-push-tag "later" "origin" '("--no-verify"))
    (sandbox-wait (sandbox-said "GITHOOK_AUTOSTART=0"))
    (githook-mode -1))
  (should (equal (mapcar (lambda (name)
                           (file-modes (sandbox-path (concat "state/githook/spool/" name))))
                         (capture-spool))
                 '(#o600 #o600)))
  (should (equal (sandbox-fields "git.push" :ref) '(("refs/tags/later")))))

(defun capture-check-moved-checkout (prepare move)
  "Run PREPARE, push a tag from Magit while no agent runs, and run MOVE.
PREPARE prints the directory to push from.  The push must arrive."
  (sandbox-add-endpoint "--event" "git.push")
  (let ((process-environment (cons "GITHOOK_AUTOSTART=0" process-environment))
        (default-directory (file-name-as-directory (sandbox-sh prepare))))
    (sandbox-sh "githook stop; git tag moved")
    (githook-mode)
    (sandbox-magit #'magit-push-tag "moved" "origin" '("--no-verify"))
    (sandbox-wait (not githook--starter))
    (githook-mode -1))
  (setq default-directory (sandbox-path "./"))
  (sandbox-sh move)
  (should (equal (sandbox-fields "git.push" :ref :evidence) '(("refs/tags/moved" "confirmed")))))

(sandbox-deftest sends-reported-push-of-renamed-checkout
  (capture-check-moved-checkout "pwd" "mv 'wörk dir' renamed"))
(sandbox-deftest sends-reported-push-of-checkout-moved-elsewhere
  (capture-check-moved-checkout "pwd" "mv 'wörk dir' home"))
(sandbox-deftest sends-reported-push-of-removed-worktree
  (capture-check-moved-checkout "git worktree add -q ../linked; cd ../linked; pwd"
                                "git -C 'wörk dir' worktree remove ../linked"))

(sandbox-deftest a-push-outlasts-turning-the-mode-off
  (sandbox-add-endpoint)
  (githook-mode)
  (sandbox-sh "git tag parting")
  (magit-push-tag "parting" "origin" '("--no-verify"))
  (githook-mode -1)
  (sandbox-wait-for-git)
  (should (equal (sandbox-fields "git.push" :ref) '(("refs/tags/parting")))))

;;;; Opening a repository

(defun capture-cover-by-glob ()
  (let ((default-directory sandbox-root))
    (sandbox-add-endpoint "--repository" (sandbox-path "w*"))))

(sandbox-deftest opening-a-covered-repository-enables-it-with-a-word
  (capture-cover-by-glob)
  (githook-mode)
  (sandbox-status)
  (sandbox-wait (sandbox-said "Enabled .*; its events go to deploy"))
  (sandbox-sh "git commit -q --allow-empty -m Terminal; git push -q")
  (should (equal (sandbox-fields "git.push" :evidence) '(("confirmed")))))

(sandbox-deftest a-push-before-the-repository-is-enabled-is-not-lost
  (capture-cover-by-glob)
  (sandbox-sh "githook stop")
  (let ((commit (sandbox-commit "Early")))
    (let ((process-environment (cons "GITHOOK_AUTOSTART=0" process-environment)))
      (githook-mode)
      (sandbox-push)
      (sandbox-wait (not githook--starter)))
    (should (equal (sandbox-fields "git.push" :after) `((,commit))))))

(sandbox-deftest a-disabled-repository-stays-disabled
  (capture-cover-by-glob)
  (sandbox-sh "githook enable; githook disable")
  (githook-mode)
  (sandbox-status)
  (sandbox-commit "Private")
  (sandbox-push)
  (should-not (sandbox-fields "git.push" :ref))
  (sandbox-wait (not (capture-spool))))
