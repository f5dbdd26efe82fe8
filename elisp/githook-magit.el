;;; githook-magit.el --- Hearing what Magit does  -*- lexical-binding: t -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; No hook of Magit's carries a command's arguments or its end, so three
;; functions are advised.  Whatever goes wrong here, Magit's command
;; runs as it would have.

;;; Code:

(require 'githook-report)
(require 'githook-state)
(require 'magit)

(defvar githook--told-of-remote nil
  "Whether the user has heard that remote repositories are left out.")

(defvar githook--call nil
  "During a synchronous push, a list whose car is to hold git's output.")

(defun githook--local-p (directory)
  "Return non-nil if the agent can see DIRECTORY; if not, say so once."
  (or (not (file-remote-p directory))
      (ignore
       (unless githook--told-of-remote
         (setq githook--told-of-remote t)
         (githook--say "Repositories on other machines send no webhooks from here")))))

(defun githook--open-repository ()
  "Tell the agent of the repository that Magit is showing."
  (githook--safely
    (when (githook--local-p default-directory)
      (githook--with-repository (expand-file-name default-directory)
                                #'ignore #'ignore))))

(defun githook--maybe-begin-report (program arguments)
  "Begin a report if PROGRAM with ARGUMENTS is a push, and return it."
  (githook--safely
    (let ((words (githook--git-arguments program arguments (magit-git-executable))))
      (when (and (githook--push-p words) (githook--local-p default-directory))
        (prog1 (githook--begin-report (expand-file-name default-directory) words)
          (githook--open-repository))))))

(defun githook--around-start (start program &optional input &rest arguments)
  "Have START run PROGRAM with INPUT and ARGUMENTS, and report a push."
  (let* ((report (githook--maybe-begin-report program arguments))
         (magit-git-environment (append (githook--report-environment report)
                                        magit-git-environment))
         process)
    (unwind-protect
        (setq process (apply start program input arguments))
      (when report
        (githook--safely
          (if (not (processp process))
              (githook--end-report report "")
            (process-put process 'githook-report report)
            ;; Magit's buffer will not do: it drops all that precedes a
            ;; carriage return, as with one URL's result and the next's progress.
            (add-function :before (process-filter process)
                          #'githook--keep-output)))))))

(defun githook--keep-output (process text)
  "Add to the output kept of PROCESS this TEXT."
  (push text (process-get process 'githook-output)))

(defun githook--end-process-report (process &rest _)
  "Complete the report of PROCESS, if it has one and has exited."
  (when-let* (((not (process-live-p process)))
              (report (process-get process 'githook-report)))
    (process-put process 'githook-report nil)
    (githook--end-report
     report (string-join (reverse (process-get process 'githook-output))))))

(defun githook--redact-running-reports ()
  "Redact the traces of the pushes that end because Emacs exits."
  (dolist (process (process-list))
    (when-let* ((report (process-get process 'githook-report)))
      (githook--safely
        (githook--redact-trace (concat report ".trace"))))))

(defun githook--around-call (call program &rest arguments)
  "Have CALL run PROGRAM with ARGUMENTS, and report a push."
  (let* ((report (githook--maybe-begin-report program arguments))
         (magit-git-environment (append (githook--report-environment report)
                                        magit-git-environment))
         (githook--call (and report (list ""))))
    (unwind-protect
        (apply call program arguments)
      (when report
        (githook--safely
          (githook--end-report report (car githook--call))
          (githook--git-finished default-directory))))))

(defun githook--before-finish (result &optional buffer _ directory section &rest _)
  "Tell the agent that a command of Magit's has ended.
RESULT is its process, or else its exit status; then it ran in
DIRECTORY, and its output is in BUFFER under SECTION."
  (githook--safely
    (cond ((processp result)
           (githook--end-process-report result)
           (githook--git-finished (process-get result 'default-dir)))
          (githook--call
           (with-current-buffer buffer
             (setcar githook--call (buffer-substring-no-properties
                                    (oref section content) (oref section end)))))
          (t (githook--git-finished directory)))))

(defun githook--git-finished (directory)
  "Have the agent take in what git did in DIRECTORY."
  (when (and directory (githook--local-p directory))
    (githook--follow)
    (githook--request :git.finished (list :directory (expand-file-name directory))
                      nil #'ignore)))

(defun githook--start-listening ()
  "Hear of Magit's repositories and commands from now on."
  (advice-add 'magit-start-process :around #'githook--around-start)
  (advice-add 'magit-call-process :around #'githook--around-call)
  (advice-add 'magit-process-finish :before #'githook--before-finish)
  (add-hook 'kill-emacs-hook #'githook--redact-running-reports 100)
  (add-hook 'magit-setup-buffer-hook #'githook--open-repository))

(defun githook--stop-listening ()
  "Undo `githook--start-listening'."
  (advice-remove 'magit-start-process #'githook--around-start)
  (advice-remove 'magit-call-process #'githook--around-call)
  (advice-remove 'magit-process-finish #'githook--before-finish)
  (remove-hook 'kill-emacs-hook #'githook--redact-running-reports)
  (remove-hook 'magit-setup-buffer-hook #'githook--open-repository)
  (setq githook--told-of-remote nil)
  ;; The agent waits for the end of a report that has begun.
  (dolist (process (process-list))
    (when (process-get process 'githook-report)
      (add-function :after (process-sentinel process)
                    #'githook--end-process-report))))

(provide 'githook-magit)
;;; githook-magit.el ends here
