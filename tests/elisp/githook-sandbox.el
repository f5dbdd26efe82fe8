;;; githook-sandbox.el --- A scratch home, repository and receiver for tests  -*- lexical-binding: t; no-byte-compile: t -*-

;; Compiling a trampoline for each advised or replaced primitive takes seconds,
;; and needs a C toolchain.
(defvar native-comp-enable-subr-trampolines)
(setq native-comp-enable-subr-trampolines nil)

(require 'ert)
(require 'githook)

(defconst sandbox-build (getenv "GITHOOK_BUILD") "The build tree.")
(defvar sandbox-root nil "The scratch directory.")
(defvar sandbox-requests nil "What the receiver got, newest first: (HEADERS . BODY).")
(defvar sandbox-statuses nil "The receiver's next statuses; then 202.")
(defvar sandbox-url nil "Where the receiver listens.")
(defvar sandbox-servers nil "The HTTP servers to close.")

(defun sandbox-path (name)
  (expand-file-name name sandbox-root))

(defun sandbox-build-path (name)
  (expand-file-name name sandbox-build))

(defmacro sandbox-wait (condition)
  "Run timers and processes until CONDITION holds, and return its value."
  `(let ((deadline (+ (float-time) 60))
         value)
     (while (not (setq value ,condition))
       (when (> (float-time) deadline)
         (ert-fail (list :never ',condition :said (sandbox-said)
                         :buffer (buffer-substring-no-properties (point-min) (point-max)))))
       (accept-process-output nil 0.01))
     value))

;;;; Commands

(defun sandbox-run (&rest command)
  "Return the status and the output of COMMAND.  Servers answer meanwhile."
  (with-temp-buffer
    (let* (ended
           (process (make-process :name "sandbox" :command command :buffer (current-buffer)
                                  :connection-type 'pipe
                                  :sentinel (lambda (&rest _) (setq ended t)))))
      (sandbox-wait ended)
      (cons (process-exit-status process) (string-trim-right (buffer-string))))))

(defun sandbox-sh (script &rest arguments)
  "Return the output of SCRIPT with ARGUMENTS, which must succeed."
  (pcase-let ((`(,status . ,output) (apply #'sandbox-run "sh" "-ec" script "sh" arguments)))
    (unless (zerop status)
      (ert-fail (list script output)))
    output))

(defun sandbox-commit (message)
  "Make a commit with MESSAGE, and return its id."
  (sandbox-sh "git commit -q --allow-empty -m \"$1\"; git rev-parse HEAD" message))

(defun sandbox-add-endpoint (&rest options)
  "Add the endpoint \"deploy\" with OPTIONS, and return its secret."
  (apply #'sandbox-sh "githook endpoint add deploy \"$@\" >/dev/null; githook secret show deploy"
         sandbox-url options))

(defvar sandbox-expected-git-status 0 "The exit status that `sandbox-magit' requires of git.")

(defun sandbox-magit (command &rest arguments)
  "Call Magit's COMMAND with ARGUMENTS, and wait until its git has finished.
Fail unless git exits with `sandbox-expected-git-status'."
  (setq magit-this-process nil)
  (let ((magit-process-raise-error t))
    (apply command arguments))
  (let ((process magit-this-process))
    (sandbox-wait-for-git)
    (should (eql (if process (process-exit-status process) 0) sandbox-expected-git-status))))

(defmacro sandbox-expect-git-failure (&rest body)
  "Run BODY, in which each `sandbox-magit' requires exit status 1."
  (declare (indent 0))
  `(let ((sandbox-expected-git-status 1))
     ,@body))

(defun sandbox-wait-for-git ()
  (sandbox-wait (not (seq-some (lambda (process) (process-get process 'section))
                               (process-list)))))

(defun sandbox-push (&rest arguments)
  "Push the current branch from Magit, with git's ARGUMENTS."
  (sandbox-magit #'magit-push-current-to-upstream arguments))

(defun sandbox-agent-pid ()
  (plist-get (plist-get (sandbox-wait githook--status) :agent) :pid))

;;;; Looking

(defun sandbox-parse (text)
  (json-parse-string text :object-type 'plist :array-type 'list
                     :null-object nil :false-object nil))

(defun sandbox-received (&optional type)
  "Return the envelopes received so far, oldest first; only of TYPE, if given."
  (seq-filter (lambda (event) (or (not type) (equal (plist-get event :event_type) type)))
              (mapcar (lambda (request) (sandbox-parse (decode-coding-string (cdr request) 'utf-8)))
                      (reverse sandbox-requests))))

(defun sandbox-settle ()
  "Wait until the agent has taken in and delivered all that has happened."
  (sandbox-sh "githook wait --timeout 60"))

(defun sandbox-fields (type &rest keys)
  "Once all is delivered, return these KEYS of the data of each event of TYPE."
  (sandbox-settle)
  (mapcar (lambda (event)
            (mapcar (lambda (key) (plist-get (plist-get event :data) key)) keys))
          (sandbox-received type)))

(defun sandbox-said (&optional regexp)
  "Return our messages in the echo area; only those that match REGEXP, if given."
  (seq-filter (lambda (line)
                (and (string-prefix-p "githook: " line) (string-match-p (or regexp "") line)))
              (split-string (with-current-buffer (messages-buffer) (buffer-string)) "\n")))

(defun sandbox-shows (regexp)
  "Return where REGEXP is in the current buffer."
  (save-excursion
    (goto-char (point-min))
    (let ((case-fold-search nil))
      (and (re-search-forward regexp nil t) (match-beginning 0)))))

(defun sandbox-go-to (regexp)
  "Wait until the current buffer shows REGEXP, and go there."
  (goto-char (sandbox-wait (sandbox-shows regexp))))

(defun sandbox-status ()
  "Show Magit's status buffer, and make it current."
  (set-buffer (magit-status-setup-buffer default-directory)))

(defun sandbox-press (keys)
  "Run the command that KEYS have at point."
  (call-interactively (key-binding (kbd keys)))
  (set-buffer (window-buffer)))

(defvar sandbox-answers nil "What to answer to the next prompts.")
(defvar sandbox-prompts nil "The prompts so far, newest first.")

(defun sandbox-answer (prompt &rest arguments)
  "Note PROMPT, and give the next answer; a function gets the ARGUMENTS."
  (push prompt sandbox-prompts)
  (unless sandbox-answers
    (error "Unexpected prompt: %s" prompt))
  (let ((answer (pop sandbox-answers)))
    (if (functionp answer) (apply answer arguments) answer)))

;;;; HTTP

(defun sandbox-serve (handler)
  "Serve HTTP on loopback, and return the URL.
HANDLER gets a request's method, target, headers and body, and
returns a reply as a CGI program would."
  (let ((server (make-network-process
                 :name "sandbox server" :server t :host "127.0.0.1" :service t
                 :coding 'binary :noquery t
                 :filter (lambda (client bytes) (sandbox-take-bytes client bytes handler)))))
    (push server sandbox-servers)
    (format "http://127.0.0.1:%d" (process-contact server :service))))

(defun sandbox-take-bytes (client bytes handler)
  (let ((text (concat (process-get client 'text) bytes)))
    (process-put client 'text text)
    (when-let* ((end (string-search "\r\n\r\n" text))
                (lines (split-string (substring text 0 end) "\r\n"))
                (headers (mapcar (lambda (line)
                                   (string-match ": *" line)
                                   (cons (downcase (substring line 0 (match-beginning 0)))
                                         (substring line (match-end 0))))
                                 (cdr lines)))
                (body (substring text (+ end 4)))
                ((>= (length body)
                     (string-to-number (or (cdr (assoc "content-length" headers)) "0")))))
      (pcase-let* ((`(,method ,target) (split-string (car lines)))
                   (reply (funcall handler method target headers body)))
        (process-send-string
         client
         (concat "HTTP/1.1 "
                 (if (string-match "\\`Status: \\([0-9]+\\)" reply) (match-string 1 reply) "200")
                 " Reply\r\nConnection: close\r\n" reply))
        (delete-process client)))))

(defun sandbox-receive (_method _target headers body)
  (push (cons headers body) sandbox-requests)
  (format "Status: %d\r\nX-Receiver: sandbox\r\n\r\n{\"note\":\"noted\"}"
          (or (pop sandbox-statuses) 202)))

;;;; The sandbox

(defun sandbox-environment ()
  `(,(concat "HOME=" (sandbox-path "home"))
    ,(concat "XDG_CONFIG_HOME=" (sandbox-path "config"))
    ,(concat "XDG_STATE_HOME=" (sandbox-path "state"))
    ,(concat "PATH=" (sandbox-build-path "bin") ":" (getenv "PATH"))
    "GIT_CONFIG_NOSYSTEM=1" "GIT_TERMINAL_PROMPT=0" "LC_ALL=C.UTF-8"
    ,@(seq-filter (lambda (entry) (string-match-p "\\`\\(TMPDIR\\|.*SAN_OPTIONS\\)=" entry))
                  process-environment)))

(defun sandbox-call (test)
  (let* ((sandbox-root (file-truename (make-temp-file "githook-" t)))
         (process-environment (sandbox-environment))
         (githook-program (sandbox-build-path "bin/githook"))
         (githook--announce-patience 600)
         (inhibit-message t)
         (buffers (buffer-list))
         (kill-ring nil)
         sandbox-requests sandbox-statuses sandbox-servers sandbox-answers sandbox-prompts
         (sandbox-url (concat (sandbox-serve #'sandbox-receive) "/hook")))
    (with-current-buffer (messages-buffer)
      (let ((inhibit-read-only t)) (erase-buffer)))
    (unwind-protect
        (cl-letf (((symbol-function 'y-or-n-p) #'sandbox-answer)
                  ((symbol-function 'yes-or-no-p) #'sandbox-answer)
                  ((symbol-function 'read-string) #'sandbox-answer)
                  ((symbol-function 'read-passwd) #'sandbox-answer)
                  ((symbol-function 'read-multiple-choice) #'sandbox-answer)
                  ((symbol-function 'completing-read) #'sandbox-answer))
          (switch-to-buffer (generate-new-buffer "sandbox"))
          (setq default-directory (sandbox-path "./"))
          (sandbox-sh "mkdir home
            git config --global user.name 'A Developer'
            git config --global user.email dev@example.com
            git config --global init.defaultBranch main
            git config --global maintenance.auto false
            git init -q --bare remote.git
            git init -q 'wörk dir' && cd 'wörk dir'
            git remote add origin \"${PWD%/*}/remote.git\"
            git commit -q --allow-empty -m First && git push -qu origin main")
          (setq default-directory (sandbox-path "wörk dir/"))
          (funcall test)
          (should-not sandbox-answers))
      (githook-mode -1)
      (let ((default-directory "/"))
        (sandbox-run (sandbox-build-path "bin/githook") "stop"))
      (mapc #'delete-process sandbox-servers)
      (delete-other-windows)
      (mapc #'kill-buffer (seq-difference (buffer-list) buffers))
      (delete-directory sandbox-root t))))

(defmacro sandbox-deftest (name &rest body)
  "Define the test NAME, whose BODY runs in a repository with a bare origin."
  (declare (indent 1))
  `(ert-deftest ,name () (sandbox-call (lambda () ,@body))))

(provide 'githook-sandbox)
