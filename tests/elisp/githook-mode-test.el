;;; githook-mode-test.el --- The mode, its agent, its menu and its package  -*- lexical-binding: t; no-byte-compile: t -*-

(require 'githook-sandbox)
(require 'lisp-mnt)

(defun mode-footprint ()
  "Return all that the mode could leave behind."
  (list (mapcar (lambda (function) (advice--p (symbol-function function)))
                '(magit-start-process magit-call-process magit-process-finish))
        (copy-tree (list magit-status-sections-hook magit-setup-buffer-hook
                         (default-value 'window-buffer-change-functions)
                         mode-line-misc-info))
        (lookup-key magit-mode-map ";")
        (ignore-errors (and (transient-get-suffix 'magit-dispatch ";") t))
        (seq-filter (lambda (name) (string-search "githook" name))
                    (append (mapcar #'process-name (process-list))
                            (mapcar #'buffer-name (buffer-list))))
        (list githook--view-timer githook--announce-timer githook--reconnect-timer)))

(sandbox-deftest loading-changes-nothing-and-turning-off-undoes-everything
  (let ((before (mode-footprint)))
    (should-not (string-search "githook" (format "%S" before)))
    (sandbox-add-endpoint)
    (sandbox-status)
    (githook-mode)
    (githook-mode)
    (should (eq (key-binding ";") 'githook-dispatch))
    (should (transient-get-suffix 'magit-dispatch ";"))
    (sandbox-commit "Shown")
    (sandbox-push)
    (sandbox-wait (sandbox-shows "^Webhooks"))
    (githook-mode -1)
    (should-not (sandbox-shows "^Webhooks"))
    (sandbox-wait (equal (mode-footprint) before))))

;;;; The agent

(sandbox-deftest a-killed-agent-is-started-again-and-delivers
  (sandbox-add-endpoint "--retry-base" "50ms" "--retry-max" "50ms")
  (githook-mode)
  (setq sandbox-statuses (make-list 100000 503))
  (sandbox-commit "Survivor")
  (sandbox-push)
  (sandbox-wait (sandbox-said "will be retried"))
  (signal-process (sandbox-agent-pid) 'KILL)
  (sandbox-wait (equal githook-mode-line " Hooks[no agent]"))
  (setq sandbox-statuses nil)
  (sandbox-wait (sandbox-said "Survivor\" delivered")))

(sandbox-deftest a-stopped-agent-stays-stopped-and-the-next-is-found
  (githook-mode)
  (sandbox-agent-pid)
  (sandbox-sh "githook stop")
  (sandbox-wait (>= githook--reconnect-delay 4))
  (should-not (file-exists-p githook--socket))
  (sandbox-sh "githook start")
  (sandbox-wait (equal githook-mode-line "")))

(sandbox-deftest magit-works-while-the-agent-is-frozen
  (sandbox-add-endpoint)
  (githook-mode)
  (let ((agent (sandbox-agent-pid)))
    (signal-process agent 'STOP)
    (unwind-protect
        (progn
          (sandbox-status)
          (sandbox-commit "Patient")
          (sandbox-push)
          ;; Far more than the socket holds.
          (dotimes (_ 3000) (githook--git-finished default-directory))
          (githook-retry)
          (sandbox-wait (sandbox-said "does not answer")))
      (signal-process agent 'CONT)))
  (sandbox-wait (sandbox-shows "^delivered .*Patient")))

(defun mode-explanation (script)
  "Return what the user is told when the program is this SCRIPT, or missing."
  (let ((githook-program (sandbox-path "program")))
    (when script
      (with-temp-file githook-program (insert "#!/bin/sh\n" script))
      (set-file-modes githook-program #o700))
    (githook-mode)
    (sandbox-status)
    (let ((commit (sandbox-commit "Regardless")))
      (sandbox-push)
      (should (equal (magit-rev-parse "origin/main") commit)))
    (sandbox-wait (and (not githook--starter) (sandbox-said)))
    (should (= (length (sandbox-said)) 1))
    (car (sandbox-said))))

(sandbox-deftest a-missing-program-is-explained-once
  (should (string-match-p "Cannot find .*githook-program" (mode-explanation nil))))

(sandbox-deftest another-protocol-is-explained
  (should (string-match-p "(9.0) speaks protocol 7.*upgrade"
                          (mode-explanation "echo '{\"protocol\":7,\"version\":\"9.0\"}'"))))

(sandbox-deftest another-program-is-explained
  (should (string-match-p "did not answer as githook does (usage: other)"
                          (mode-explanation "echo 'usage: other' >&2; exit 2"))))

(sandbox-deftest an-unwritable-spool-does-not-break-a-push
  (sandbox-sh "touch ../state")
  (githook-mode)
  (let ((commit (sandbox-commit "Regardless")))
    (sandbox-push)
    (should (equal (magit-rev-parse "origin/main") commit))
    (should (sandbox-said "state"))))

(sandbox-deftest a-remote-repository-is-skipped-with-one-word
  (githook-mode)
  (dotimes (_ 2)
    (should-not (let ((default-directory "/ssh:example.test:/src/"))
                  (githook--maybe-begin-report (magit-git-executable) '("push")))))
  (should (= (length (sandbox-said "other machines")) 1)))

;;;; The menu

(sandbox-deftest adding-an-endpoint-offers-its-secret-and-pings
  (githook-mode)
  (sandbox-status)
  (setq sandbox-answers (list sandbox-url "ci" "githook" t t))
  (execute-kbd-macro ";a")
  (sandbox-wait (sandbox-said "ci answered the ping: HTTP 202"))
  (let ((secret (sandbox-sh "githook secret show ci")))
    (should (equal kill-ring (list secret)))
    (dolist (buffer (buffer-list))
      (should-not (with-current-buffer buffer (sandbox-shows (regexp-quote secret))))))
  (sandbox-wait (sandbox-shows "^delivered .* ci +ping")))

(sandbox-deftest a-prefix-adds-an-endpoint-with-further-keys
  (setq sandbox-answers (list sandbox-url "ci" "githook" "ref" "main" "ref" "next"
                              "secret" "one of my own, and long" "" nil))
  (githook-add-endpoint t)
  (sandbox-wait (sandbox-said "Added ci"))
  (should (equal (sandbox-sh "git config -f ../config/githook/config --get-all endpoint.ci.ref")
                 "main\nnext"))
  (githook-copy-secret)
  (should (equal (sandbox-wait kill-ring) '("one of my own, and long"))))

(sandbox-deftest a-refused-ping-shows-why
  (sandbox-add-endpoint)
  (setq sandbox-statuses '(404))
  (githook-ping)
  (sandbox-wait (sandbox-said "did not take the ping: .*404"))
  (with-current-buffer "*githook delivery*"
    (sandbox-wait (sandbox-shows "Reply: HTTP 404"))))

(sandbox-deftest pausing-holds-deliveries-until-resumed
  (sandbox-add-endpoint)
  (githook-mode)
  (sandbox-status)
  (githook-pause)
  (sandbox-wait (sandbox-shows "^deploy is paused"))
  (sandbox-commit "Held")
  (sandbox-push)
  (sandbox-wait (sandbox-said "Held\" queued for deploy (waiting for"))
  (should-not sandbox-requests)
  (githook-resume)
  (sandbox-wait (sandbox-shows "^delivered .*Held")))

(sandbox-deftest disabling-and-enabling-take-effect
  (sandbox-add-endpoint)
  (githook-disable)
  (sandbox-wait (sandbox-said "Disabled"))
  (sandbox-sh "git tag unseen")
  (githook-enable)
  (sandbox-wait (sandbox-said "Enabled"))
  (sandbox-sh "git tag seen")
  (setq sandbox-answers '("seen"))
  (call-interactively #'githook-release)
  (sandbox-wait (sandbox-said "Sending it to deploy"))
  (should (equal (sandbox-fields "git.tag.created" :tag_name) '(("seen"))))
  (should (equal (sandbox-fields "git.release.published" :tag_name) '(("seen")))))

(sandbox-deftest preview-and-doctor-send-nothing
  (sandbox-add-endpoint)
  (sandbox-commit "Imagined")
  (githook-preview)
  (set-buffer (sandbox-wait (get-buffer "*githook preview*")))
  (sandbox-wait (sandbox-shows "\"message\": \"Imagined"))
  (should (sandbox-shows "^POST http://127.0.0.1"))
  (sandbox-sh "printf '[endpoint \"deploy\"]\\ntimeuot = 1s\\n' >>../config/githook/config")
  (githook-doctor)
  (sandbox-wait (sandbox-shows "^fault .*timeuot"))
  (should-not (seq-remove #'string-empty-p (mapcar #'cdr sandbox-requests))))

;;;; The package

(sandbox-deftest the-archive-installs-and-autoloads
  (let ((archive (sandbox-build-path
                  (format "elisp/githook-%s.tar" (lm-version (locate-library "githook.el"))))))
    (pcase-let
        ((`(,status . ,output)
          (sandbox-run
           (expand-file-name invocation-name invocation-directory) "--batch" "--eval"
           (prin1-to-string
            `(progn
               (require 'package)
               (setq package-archives nil
                     native-comp-enable-subr-trampolines nil
                     load-path ',(seq-remove (lambda (folder) (locate-file "githook.el" (list folder)))
                                             load-path))
               (push '(magit 3 3 0) package--builtin-versions)
               (package-install-file ,archive)
               (unless (and (commandp 'githook-dispatch) (commandp 'githook-redeliver))
                 (error "No autoloads"))
               (githook-mode)
               (princ (symbol-file 'githook-insert-webhooks))
               (githook-mode -1))))))
      (should (string-match-p "elpa/githook-.*/githook-section\\.elc" output))
      (should (= status 0)))))
