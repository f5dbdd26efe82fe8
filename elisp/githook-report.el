;;; githook-report.el --- Exact pushes, without a hook  -*- lexical-binding: t -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; A push that Emacs runs leaves a report in the agent's spool: git's
;; packet trace, which has the full ids, and git's printed result for
;; each ref.  Both are files, so the agent need not be running.  The
;; format is under "Reporting a push" in docs/protocol.md.

;;; Code:

(require 'ansi-color)
(require 'githook-base)

(defun githook--git-arguments (program arguments git)
  "Return git's arguments, if PROGRAM with ARGUMENTS amounts to GIT."
  (cond ((equal program git) arguments)
        ;; As typed at `magit-git-command'.
        ((and (equal program shell-file-name)
              (string-match-p "\\`git [^;&|<>$`()\n]*\\'" (or (cadr arguments) "")))
         (cdr (split-string-shell-command (cadr arguments))))))

(defun githook--push-p (arguments)
  "Return non-nil if git's ARGUMENTS push from the current repository."
  ;; After -C comes a directory, which ends the search.
  (while (and arguments
              (string-prefix-p "-" (car arguments))
              (not (string-prefix-p "--git-dir" (car arguments))))
    (when (equal (pop arguments) "-c")
      (pop arguments)))
  (equal (car arguments) "push"))

(defun githook--get-report-words (arguments)
  "Return those of git's ARGUMENTS that may be the name of a remote.
Flags, push options and URLs are dropped, as they can hold secrets."
  (let (words)
    (while arguments
      (let ((argument (pop arguments)))
        (cond ((string-match-p "\\`\\(-[^-o]*o\\|--pu[^=]*\\)\\'" argument)
               (pop arguments))
              ((not (string-match-p "\\`-\\|[@:=]" argument))
               (push (githook--valid-text argument) words)))))
    (nreverse words)))

(defun githook--write-private (file text &optional append)
  "Write to FILE, for its owner only, TEXT.
APPEND is t for the end of an existing file, or an offset in it."
  (let ((coding-system-for-write (if (multibyte-string-p text) 'utf-8-unix 'binary))
        (write-region-inhibit-fsync t)
        (create-lockfiles nil))
    (with-file-modes #o600
      (write-region text nil file append 'silent nil (and (not append) 'excl)))))

(defun githook--json-line (&rest plist)
  "Return PLIST as one line of JSON."
  (concat (json-serialize plist) "\n"))

(defun githook--valid-text (text)
  "Return TEXT with U+FFFD for each stray byte, which JSON cannot hold."
  (replace-regexp-in-string "[^\0-\U0010ffff]" "\ufffd" (string-to-multibyte text)))

(defun githook--begin-report (directory arguments)
  "Begin the report of a push in DIRECTORY with ARGUMENTS.
Return the path of its files, without their extension."
  (let* ((spool (concat (githook--xdg-directory "XDG_STATE_HOME" ".local/state")
                        "spool/"))
         (report (format "%s%d-%d" spool
                         (car (time-convert nil 1000000000)) (emacs-pid)))
         (line (githook--json-line
                :version 1 :directory directory :pid (emacs-pid)
                :words (vconcat (githook--get-report-words arguments)))))
    (with-file-modes #o700
      (make-directory spool t))
    (githook--write-private (concat report ".trace") "")
    (githook--write-private (concat report ".report") line)
    report))

(defun githook--report-environment (report)
  "Return the variables for the git whose push REPORT describes."
  (and report
       (list (concat "GIT_TRACE_PACKET=" report ".trace")
             (concat "GITHOOK_REPORT=" (file-name-nondirectory report)))))

(defun githook--redact-output-line (line)
  "Return the part of git's output LINE that a report needs, or nil.
That is a remote's URL without its credentials and query, or a ref's
result without the remote's reason."
  (let ((case-fold-search nil))
    (cond ((string-match-p "\\`To file://" line) line)
          ((string-match "\\`\\(To [a-z+]+://\\)\\([^/:@]*\\)\\(:[^/]*\\)?@\\([^?#]*\\)" line)
           (let ((scheme (match-string 1 line)))
             ;; Over ssh the user name is part of the address.
             (concat scheme
                     (and (string-search "ssh" scheme) (concat (match-string 2 line) "@"))
                     (match-string 4 line))))
          ((string-match (rx bos (or (seq "To " (+ (any "a-z+")) "://" (* (not (any "?#"))))
                                     (seq "To " (* nonl))
                                     (seq " " (any "-+*!= ") " "
                                          (or (seq "[" (+ (any "a-z ")) "]")
                                              (seq (+ hex) ".." (+ (any hex "."))))
                                          (+ " ") (? (+? nonl) " -> ") (+ (not " ")))
                                     (seq (any "-+*!= ") "\t" (+ (not "\t")) "\t"
                                          (+ (not "(")))))
                         line)
           (match-string 0 line)))))

(defun githook--get-result-lines (output)
  "Return the lines of git's OUTPUT that name a remote or a ref's result."
  (let ((ansi-color-context nil))
    (delq nil (mapcar #'githook--redact-output-line
                      (split-string (ansi-color-filter-apply output) "[\r\n]" t)))))

(defun githook--redact-trace (file)
  "Blank all of the packet trace FILE but the ref commands and their results.
The other packets include push options and the remote's messages.  FILE
is overwritten in place, so what a running git appends is kept.  So is
its modification time, which the agent reads as the end of the push."
  (when-let* ((attributes (file-attributes file)))
    (with-temp-buffer
      (set-buffer-multibyte nil)
      (insert-file-contents-literally file)
      (let ((redacted (make-string (buffer-size) ?\s))
            (case-fold-search nil))
        (while (re-search-forward
                (rx "packet: " (* " ") (+ (any "a-z-"))
                    (or (seq "> " (+ hex) " " (+ hex))
                        (seq "< " (or "ok" "ng" "option refname")))
                    " refs/" (+ (not (any " \n"))))
                nil t)
          (store-substring redacted (1- (match-beginning 0)) (match-string 0)))
        (githook--write-private file redacted 0)))
    (set-file-times file (file-attribute-modification-time attributes))))

(defun githook--end-report (report output)
  "Complete REPORT with the OUTPUT of git, which has exited."
  (let ((file (concat report ".report")))
    (when (file-exists-p file)
      (unwind-protect
          (githook--redact-trace (concat report ".trace"))
        (githook--write-private
         file
         (githook--json-line
          :output (vconcat (mapcar #'githook--valid-text
                                   (githook--get-result-lines output))))
         t)))))

(provide 'githook-report)
;;; githook-report.el ends here
