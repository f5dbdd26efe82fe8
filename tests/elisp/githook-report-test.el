;;; githook-report-test.el --- Push reports keep no secret  -*- lexical-binding: t; no-byte-compile: t -*-

(require 'githook-sandbox)

(defun report-prepare-secrets ()
  "Give origin a URL with secrets, and a hook that echoes push options."
  (with-temp-file (sandbox-path "home/git-remote-relay")
    (insert "#!/bin/sh
      read -r _; printf 'connect\\n\\n'; read -r _ service; echo
      exec git \"${service#git-}\" \"$HOME/../remote.git\""))
  (with-temp-file (sandbox-path "remote.git/hooks/pre-receive")
    (insert "#!/bin/sh\nenv | grep ^GIT_PUSH_OPTION; touch received; test ! -e hang || sleep 60"))
  (setenv "PATH" (concat (sandbox-path "home:") (getenv "PATH")))
  (sandbox-sh "chmod +x ~/git-remote-relay ../remote.git/hooks/pre-receive
               git -C ../remote.git config receive.advertisePushOptions true
               git remote set-url origin 'relay://me:SECRET1@host.test/r?token=SECRET2'
               git config push.pushOption SECRET3")
  (sandbox-add-endpoint "--event" "git.push")
  (sandbox-sh "githook stop"))

(defun report-find-secrets ()
  (cdr (sandbox-run "grep" "-ra" "SECRET" "../state" "../config" ".git/githook")))

(sandbox-deftest keeps-secrets-of-url-and-push-options-out-of-spool
  (report-prepare-secrets)
  (let ((process-environment (cons "GITHOOK_AUTOSTART=0" process-environment))
        (tag-count 0))
    (githook-mode)
    (dolist (options '(() ("--no-verify" "-o" "SECRET4" "-foSECRET5")
                       ("--no-verify" "--porcelain" "--push-option" "SECRET6" "-fo" "SECRET7")))
      (let ((tag (format "t%d" (cl-incf tag-count))))
        (sandbox-sh "git tag $1" tag)
        (sandbox-magit #'magit-push-tag tag "origin" options)))
    (sandbox-wait (not githook--starter))
    (githook-mode -1))
  (should (= (length (directory-files (sandbox-path "state/githook/spool") nil "\\`[^.]")) 7))
  (should (equal (report-find-secrets) ""))
  (should (equal (sandbox-fields "git.push" :ref :evidence)
                 '(("refs/tags/t1" "confirmed") ("refs/tags/t2" "confirmed")
                   ("refs/tags/t3" "confirmed"))))
  (should (equal (report-find-secrets) "")))

(sandbox-deftest redacts-trace-of-running-push-when-emacs-exits
  (report-prepare-secrets)
  (sandbox-sh "git tag slow; touch ../remote.git/hang")
  (let ((process-environment (cons "GITHOOK_AUTOSTART=0" process-environment))
        (kill-emacs-hook nil))
    (githook-mode)
    (magit-push-tag "slow" "origin" '("--no-verify"))
    (unwind-protect
        (progn
          (sandbox-wait (file-exists-p (sandbox-path "remote.git/received")))
          (should (string-search "SECRET3" (report-find-secrets)))
          (run-hooks 'kill-emacs-hook)
          (should (equal (report-find-secrets) "")))
      (kill-process magit-this-process)
      (sandbox-wait-for-git))))

(sandbox-deftest keeps-what-git-traces-after-redaction-at-exit
  (with-temp-file (sandbox-path "home/pre-push")
    (insert "#!/bin/sh\nread -r _ <~/fifo"))
  (sandbox-sh "mkfifo ~/fifo; chmod +x ~/pre-push; git config core.hooksPath ~; git tag late")
  (sandbox-add-endpoint "--event" "git.push")
  (let ((kill-emacs-hook nil))
    (githook-mode)
    (magit-push-tag "late" "origin" nil)
    ;; Opening the FIFO blocks until the hook runs, and closing it ends the hook.
    (let ((writer (start-process "writer" nil "sh" "-c"
                                 "exec 3>~/fifo; touch ~/open; read -r _; echo >&3")))
      (sandbox-wait (file-exists-p (sandbox-path "home/open")))
      (run-hooks 'kill-emacs-hook)
      (process-send-string writer "\n"))
    (sandbox-wait-for-git))
  (should (equal (sandbox-fields "git.push" :ref :evidence) '(("refs/tags/late" "confirmed")))))

(ert-deftest drops-reasons-and-foreign-lines-from-output ()
  (should (equal (githook--get-result-lines
                  (concat "To ssh://git:SECRET@host/r\nTo https://SECRET@host/r#SECRET\n"
                          "   SECRET from a hook\n"
                          " ! [remote rejected] main -> main (bad option SECRET)\n"
                          "!\trefs/heads/a:refs/heads/a\t[remote rejected] (SECRET)\n"
                          " - [deleted]         old\n"))
                 '("To ssh://git@host/r" "To https://host/r"
                   " ! [remote rejected] main -> main"
                   "!\trefs/heads/a:refs/heads/a\t[remote rejected] "
                   " - [deleted]         old"))))
