;;; githook-announce.el --- Outcomes in the echo area and the mode line  -*- lexical-binding: t -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Outcomes are gathered until no delivery is on its first way out, so
;; that a push of many refs, or to many endpoints, is one message.

;;; Code:

(require 'githook-words)

(defcustom githook-announce 'all
  "Which outcomes to show in the echo area."
  :group 'githook
  :type '(choice (const :tag "All" all)
                 (const :tag "All but successes" trouble)
                 (const :tag "None" nil)))

(defvar githook--announce-pause 0.25
  "Seconds of quiet before a message, which also lets Magit's go first.")

(defvar githook--announce-patience 3
  "Seconds after which a slow delivery no longer holds back the others' news.")

(defvar githook--news (make-hash-table :test #'equal)
  "The deliveries to announce, by id.")

(defvar githook--under-way (make-hash-table :test #'equal)
  "The ids of the deliveries whose outcome is about to be known.")

(defvar githook--told (make-hash-table :test #'equal)
  "What was last said of each delivery that has not arrived, by id.")

(defvar githook--news-deadline nil
  "When to announce the news even if more is to come, in seconds.")

(defvar githook--announce-timer nil "The timer for the next message.")
(defvar githook--told-notices nil "The undecided pushes and problems told of.")

;;;; Deliveries

(defun githook--note-deliveries (deliveries)
  "Gather what is new in DELIVERIES."
  (when (and (hash-table-empty-p githook--news) (githook--overdue-p))
    (setq githook--news-deadline nil))
  (let ((new (seq-count #'githook--note-delivery deliveries)))
    (unless (hash-table-empty-p githook--news)
      ;; What was on its way at the last message can wait for the rest.
      (githook--announce-within (* 20 githook--announce-patience))
      (unless (and githook--announce-timer (or (zerop new) (githook--overdue-p)))
        (githook--announce-in githook--announce-pause)))))

(defun githook--note-delivery (delivery)
  "Gather what is new in DELIVERY, and return nil if there is nothing."
  (let* ((id (plist-get delivery :id))
         (state (plist-get delivery :state))
         (told (gethash id githook--told))
         (fact (cond ((equal state "failed") (plist-get delivery :attempts))
                     ((or (equal state "retrying") (plist-get delivery :waiting_for))
                      'held))))
    (unless (or told (gethash id githook--under-way))
      (githook--announce-within githook--announce-patience))
    (remhash id githook--under-way)
    (cond ((equal (plist-get delivery :event_type) "githook.ping") nil)
          ((githook--closed-p delivery)
           (remhash id githook--told)
           (if (equal state "delivered")
               (puthash id delivery githook--news)
             (remhash id githook--news)))
          ((and fact (not (eql fact told)))
           (puthash id fact githook--told)
           (puthash id delivery githook--news))
          ;; One that only waited behind another is now on its first attempt.
          ((not (or fact (and (eq told 'held)
                              (or (plist-get delivery :last_status)
                                  (plist-get delivery :last_error)))))
           (puthash id t githook--under-way)))))

(defun githook--announce-within (seconds)
  "Let the news wait no longer than SECONDS from now."
  (setq githook--news-deadline
        (min (+ (float-time) seconds) (or githook--news-deadline 1.0e+INF))))

(defun githook--overdue-p ()
  "Return non-nil if the gathered news has waited long enough."
  (and githook--news-deadline (> (float-time) githook--news-deadline)))

(defun githook--announce-in (seconds)
  "Consider a message in SECONDS."
  (githook--cancel-timer githook--announce-timer)
  (setq githook--announce-timer (githook--after seconds #'githook--announce-news)))

(defun githook--announce-news ()
  "Show the gathered news, unless more is about to come."
  (setq githook--announce-timer nil)
  ;; A notification may have left out some deliveries.
  (when (zerop (githook--count githook--status :queued :sending))
    (clrhash githook--under-way))
  (let ((complete (hash-table-empty-p githook--under-way))
        (news (hash-table-values githook--news)))
    (if (not (or complete (githook--overdue-p)))
        (githook--announce-in githook--announce-pause)
      (clrhash githook--news)
      (setq githook--news-deadline nil)
      (when (pcase githook-announce
              ('all news)
              ('trouble (seq-remove (lambda (delivery)
                                      (equal (plist-get delivery :state) "delivered"))
                                    news)))
        (githook--say "%s" (githook--news-text news))))))

(defun githook--news-text (deliveries)
  "Return one line on what became of DELIVERIES, the worst first."
  (let ((groups (seq-group-by (lambda (delivery)
                                (pcase (plist-get delivery :state)
                                  ((and (or "failed" "delivered") state) state)
                                  (_ "waiting")))
                              deliveries))
        named)
    (string-join
     (cl-loop for state in '("failed" "waiting" "delivered")
              for group = (cdr (assoc state groups))
              for events = (githook--distinct :event_id group)
              when group
              collect (githook--join
                       " "
                       (cond ((cdr events) (githook--counted (length events) "event"))
                             ((not (equal events named))
                              (format "%s \"%s\"" (githook--event-word (car group))
                                      (githook--summary (car group) 40))))
                       (githook--fate state group))
              and do (setq named events))
     "; ")))

(defun githook--distinct (key deliveries)
  "Return the different values of KEY among DELIVERIES."
  (delete-dups (mapcar (lambda (delivery) (plist-get delivery key)) deliveries)))

(defun githook--fate (state deliveries)
  "Return words for STATE, and for where the DELIVERIES in it are bound."
  (let ((first (car deliveries))
        (where (string-join (sort (githook--distinct :endpoint deliveries) #'string<) ", ")))
    (cond ((equal state "delivered") (format "delivered to %s" where))
          ((equal state "failed")
           (format "%s at %s (%s)" (githook--state-text state) where (githook--reply first)))
          ((equal (plist-get first :state) "retrying")
           (format "will be retried at %s (%s)" where (githook--reply first)))
          (t (format "queued for %s (waiting for %s)" where (plist-get first :waiting_for))))))

;;;; Status

(defvar githook--notified-unsent 'unknown
  "The ids of the unsent pushes in the last status; `unknown' before the first.")

(defun githook--notify-unsent-pushes ()
  "Show each new push that no endpoint took because of its remote.
Of those in the first status, show only the ones of the last minute."
  (let ((pushes (githook--list githook--status :unsent)))
    (dolist (push pushes)
      (when (and githook-announce
                 (if (listp githook--notified-unsent)
                     (not (member (plist-get push :id) githook--notified-unsent))
                   (time-less-p (time-since (date-to-time (plist-get push :occurred_at))) 60)))
        (githook--say "push \"%s\" was not sent: %s"
                      (githook--summary push 40) (plist-get push :reason))))
    (setq githook--notified-unsent (githook--distinct :id pushes))))

(defun githook--note-status ()
  "Announce new unsent or undecided pushes and problems; redraw the mode line."
  (when githook--status
    (githook--notify-unsent-pushes)
    (let* ((undecided (githook--list githook--status :undecided))
           (problems (githook--list githook--status :problems))
           (pushes (seq-remove (lambda (push)
                                 (member (plist-get push :id) githook--told-notices))
                               undecided))
           (texts (seq-difference problems githook--told-notices)))
      (setq githook--told-notices
            (append (mapcar (lambda (push) (plist-get push :id)) undecided) problems))
      (when (and githook-announce (or pushes texts))
        (githook--say
         "%s" (githook--join
               "; " texts
               (and pushes
                    (format "%s undecided; settle with M-x githook-settle"
                            (githook--counted (length pushes) "push is" "pushes are"))))))))
  (githook--update-mode-line))

(defvar githook-mode-line ""
  "The entry of githook in the mode line: empty when all is well.")
(put 'githook-mode-line 'risky-local-variable t)

(defun githook--update-mode-line ()
  "Count in the mode line what needs attention."
  (let* ((parts (cond (githook--status
                       (append (githook--tally githook--status
                                               (plist-get githook--status :undecided))
                               (and (githook--list githook--status :problems)
                                    (list (githook--face "problem" 'githook-failed)))))
                      (githook--trouble
                       (list (githook--face "no agent" 'githook-waiting)))))
         (text (if parts (concat " Hooks[" (string-join parts ", ") "]") "")))
    (unless (equal text githook-mode-line)
      (setq githook-mode-line
            (propertize text
                        'help-echo "Webhooks\nmouse-1: show the log"
                        'mouse-face 'mode-line-highlight
                        'local-map (make-mode-line-mouse-map
                                    'mouse-1 'githook-log-all)))
      (force-mode-line-update t))))

;;;; Switching

(defconst githook--mode-line-entry '("" githook-mode-line)
  "What goes into `mode-line-misc-info'.")

(defun githook--start-announcing ()
  "Show outcomes from now on."
  (add-hook 'githook--deliveries-functions #'githook--note-deliveries)
  (add-hook 'githook--status-hook #'githook--note-status)
  (add-to-list 'mode-line-misc-info githook--mode-line-entry t)
  (githook--update-mode-line))

(defun githook--stop-announcing ()
  "Undo `githook--start-announcing'."
  (remove-hook 'githook--deliveries-functions #'githook--note-deliveries)
  (remove-hook 'githook--status-hook #'githook--note-status)
  (githook--cancel-timer githook--announce-timer)
  (mapc #'clrhash (list githook--news githook--under-way githook--told))
  (setq mode-line-misc-info (remove githook--mode-line-entry mode-line-misc-info)
        githook--news-deadline nil
        githook--told-notices nil
        githook--notified-unsent 'unknown
        githook-mode-line "")
  (force-mode-line-update t))

(provide 'githook-announce)
;;; githook-announce.el ends here
