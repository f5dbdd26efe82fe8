;;; githook-view-test.el --- The status section, the log and their commands  -*- lexical-binding: t; no-byte-compile: t -*-

(require 'githook-sandbox)

(defun view-push (message &rest statuses)
  "Push a commit with MESSAGE, which the receiver answers with STATUSES."
  (setq sandbox-statuses statuses)
  (sandbox-commit message)
  (let ((before (length sandbox-requests)))
    (sandbox-push)
    (sandbox-wait (> (length sandbox-requests) before))))

(defun view-start (&rest options)
  (apply #'sandbox-add-endpoint options)
  (githook-mode)
  (sandbox-status))

;;;; The status section

(sandbox-deftest the-section-appears-and-follows-without-running-git
  (view-start "--retry-base" "1h")
  (sandbox-wait (githook--view-data githook--view))
  (should-not (sandbox-shows "Webhooks"))
  (setq sandbox-statuses '(503))
  (let* ((refreshes 0)
         (magit-refresh-buffer-hook (list (lambda () (cl-incf refreshes)))))
    (sandbox-sh "git commit -q --allow-empty -m Later; git push -q")
    (sandbox-go-to "retrying +now +deploy +push +main: Later +attempt 1, next in [0-9]+[mh], .*503")
    (should (sandbox-shows "^Webhooks (1 waiting)"))
    (sandbox-wait (equal githook-mode-line " Hooks[1 waiting]"))
    (githook-retry)
    (sandbox-wait (sandbox-shows "delivered .* main: Later +attempt 2"))
    (sandbox-wait (equal githook-mode-line ""))
    (should (= refreshes 0))))

(sandbox-deftest point-stays-on-its-delivery-and-in-other-sections
  (sandbox-add-endpoint)
  (let ((magit-status-sections-hook
         '(magit-insert-status-headers githook-insert-webhooks magit-insert-untracked-files)))
    (githook-mode)
    (sandbox-sh "touch loose")
    (sandbox-status)
    (magit-section-show-level-4-all)
    (sandbox-go-to "ose$")
    (view-push "One")
    (sandbox-wait (sandbox-shows "delivered .*main: One"))
    (should (looking-at-p "ose$"))
    (should (equal (magit-file-at-point) "loose"))
    (should (< (sandbox-shows "Webhooks") (sandbox-shows "Untracked")))
    (sandbox-go-to "main: One +attempt")
    (sandbox-sh "git commit -q --allow-empty -m Two; git push -q")
    (sandbox-wait (sandbox-shows "delivered .*main: Two"))
    (should (looking-at-p "main: One"))
    (magit-refresh)
    (should (looking-at-p "main: One"))
    (should (= (how-many "^Webhooks" (point-min)) 1))))

(sandbox-deftest a-folded-section-stays-folded
  (view-start)
  (view-push "One")
  (sandbox-go-to "^Webhooks")
  (magit-section-hide (magit-current-section))
  (sandbox-sh "git commit -q --allow-empty -m Two; git push -q")
  (should (invisible-p (sandbox-wait (sandbox-shows "delivered .*main: Two")))))

(sandbox-deftest a-failure-is-told-once-explained-and-redelivered-at-point
  (view-start "--retry-base" "20ms")
  (view-push "Broken" 401)
  (sandbox-wait (sandbox-said "\"main: Broken\" failed at deploy (.*401"))
  (sandbox-wait (equal githook-mode-line " Hooks[1 failed]"))
  (sandbox-go-to "^failed")
  (sandbox-press "RET")
  (sandbox-wait (sandbox-shows "^Attempt 1 .*401"))
  (dolist (part '("secret" "Reply: HTTP 401" "[xX]-[rR]eceiver: sandbox" "^    \"note\": \"noted\""
                  "X-Webhook-Signature" "^    \"event_type\": \"git.push\""))
    (should (sandbox-shows part)))
  (sandbox-press "R")
  (sandbox-wait (sandbox-shows "^Attempt 2 .*delivered"))
  (sandbox-wait (sandbox-said "delivered to deploy"))
  (should (= (length (sandbox-said "failed at")) 1))
  (pcase-let ((`(,first ,second) (sandbox-received)))
    (should (equal (plist-get first :event_id) (plist-get second :event_id)))))

(ert-deftest indenting-keeps-json-as-it-was-and-leaves-other-text-alone ()
  (dolist (text '("{\"z\":null,\"a\":false,\":k\":{},\"é\":[],\"n\":[9007199254740993,true]}"
                  "{\"cut\":" "[plain]"))
    (with-temp-buffer
      (githook--insert-body text)
      (should (equal (replace-regexp-in-string "[ \n]" "" (buffer-string)) text)))))

(sandbox-deftest the-commit-at-point-is-shown-and-a-failure-put-away
  (view-start)
  (view-push "Unwanted" 400)
  (sandbox-go-to "^failed")
  (let ((status (current-buffer)))
    (sandbox-press "SPC")
    (should (derived-mode-p 'magit-revision-mode))
    (should (sandbox-shows "Unwanted"))
    (pop-to-buffer status))
  (setq sandbox-answers '(t))
  (sandbox-press "k")
  (sandbox-wait (sandbox-shows "^cancelled .*Unwanted")))

(sandbox-deftest a-subject-stays-text
  (view-start)
  (view-push "%- %s <b> \e[31m\u202e`x'" 400)
  (let ((shown (regexp-quote "%- %s <b> \\x1b[31m\\u202e")))
    (sandbox-wait (sandbox-shows (concat "^failed .*" shown)))
    (sandbox-wait (sandbox-said (concat shown "`x'")))))

(sandbox-deftest an-undecided-push-is-shown-and-settled
  (view-start "--evidence" "confirmed")
  (sandbox-sh "git commit -q --allow-empty -m Unsure; git push -q --no-verify")
  (sandbox-go-to "^undecided .*main: Unsure")
  (sandbox-wait (equal githook-mode-line " Hooks[1 undecided]"))
  (should (= (length (sandbox-said "1 push is undecided")) 1))
  (setq sandbox-answers '((?s "send")))
  (sandbox-press "RET")
  (sandbox-wait (sandbox-shows "^delivered .*main: Unsure")))

(sandbox-deftest sending-an-overtaken-undecided-push-asks-again
  (view-start "--evidence" "confirmed")
  (sandbox-sh "git commit -q --allow-empty -m Unsure; git push -q --no-verify")
  (sandbox-wait (sandbox-shows "^undecided"))
  (view-push "Newer")
  (sandbox-wait (sandbox-shows "^delivered .*Newer"))
  (sandbox-go-to "^undecided")
  (setq sandbox-answers '(t t))
  (sandbox-press "R")
  (sandbox-wait (sandbox-shows "^delivered .*Unsure"))
  (should (string-match-p "roll a deployment back" (car sandbox-prompts))))

;;;; The echo area

(sandbox-deftest a-push-of-200-refs-is-one-message
  (sandbox-sh "for i in $(seq 200); do echo create refs/tags/t$i HEAD; done |
               git update-ref --stdin")
  (view-start)
  (sandbox-magit #'magit-push-tags "origin" nil)
  (sandbox-wait (sandbox-said "delivered"))
  (should (equal (sandbox-said) '("githook: 200 events delivered to deploy"))))

(sandbox-deftest announces-tags-once-when-endpoint-is-slow
  (sandbox-sh "for i in 1 2 3 4; do git tag t$i; done; githook endpoint add slow \"$1\""
              (sandbox-serve (lambda (&rest _)
                               (sleep-for (* 2 githook--announce-pause))
                               "\r\n")))
  (githook-mode)
  (sandbox-status)
  (sandbox-magit #'magit-push-tags "origin" nil)
  (sandbox-wait (sandbox-said "delivered"))
  (should (equal (sandbox-said) '("githook: 4 events delivered to slow"))))

(sandbox-deftest a-push-to-two-endpoints-is-one-message-that-names-it-once
  (sandbox-sh "githook endpoint add ci \"$1\"" (sandbox-serve (lambda (&rest _) "Status: 400\r\n\r\n")))
  (view-start)
  (view-push "Both")
  (should (equal (sandbox-wait (sandbox-said))
                 '("githook: push \"main: Both\" failed at ci (HTTP 400); delivered to deploy"))))

(sandbox-deftest notifies-once-of-push-to-another-remote
  (sandbox-sh "git init -q --bare ../fork.git; git remote add fork ../fork.git")
  (view-start)
  (sandbox-commit "Forked")
  (sandbox-magit #'magit-push-refspecs "fork" '("main") nil)
  (sandbox-wait (sandbox-said "\"main: Forked\" was not sent: fork is not the default"))
  (view-push "Upstream")
  (sandbox-wait (sandbox-said "Upstream\" delivered"))
  (should (= (length (sandbox-said)) 2)))

(sandbox-deftest retries-are-told-once
  (view-start "--retry-base" "10ms" "--retry-max" "10ms")
  (apply #'view-push "Flaky" (make-list 100000 503))
  (sandbox-wait (sandbox-said "will be retried at deploy (.*503"))
  (let ((seen (length sandbox-requests)))
    (sandbox-wait (> (length sandbox-requests) (+ seen 5))))
  (setq sandbox-statuses nil)
  (sandbox-wait (sandbox-said "delivered"))
  (should (= (length (sandbox-said)) 2)))

(sandbox-deftest a-silent-endpoint-does-not-hold-back-the-news-of-another
  (let ((silent (make-network-process :name "silent" :server t :host "127.0.0.1" :service t
                                      :filter #'ignore :noquery t))
        (githook--announce-patience 0.1))
    (push silent sandbox-servers)
    (sandbox-sh "githook endpoint add silent \"$1\" --timeout 10m"
                (format "http://127.0.0.1:%d/" (process-contact silent :service)))
    (view-start)
    (dolist (subject '("One" "Two"))
      (view-push subject)
      (sandbox-wait (sandbox-said (concat subject "\".* delivered to deploy"))))))

;;;; Redelivering

(sandbox-deftest redelivery-offers-failures-first-and-asks-about-an-overtaken-push
  (sandbox-add-endpoint)
  (githook-mode)
  (view-push "Old" 400)
  (view-push "New")
  (sandbox-wait (sandbox-said "New\" delivered"))
  (let ((first (lambda (table &rest _)
                 (let ((key (car (all-completions "" table)))
                       (annotate (alist-get 'annotation-function
                                            (cdr (funcall table "" nil 'metadata)))))
                   (should (string-match-p "Old +failed .*400" (concat key (funcall annotate key))))
                   key))))
    (setq sandbox-answers (list first nil))
    (githook-redeliver)
    (sandbox-wait (not sandbox-answers))
    (should (string-match-p "Send it anyway" (car sandbox-prompts)))
    (setq sandbox-answers '(t))
    (githook-redeliver-failed)
    (sandbox-wait (sandbox-said "skipped 1"))
    (should (= (length sandbox-requests) 2))
    (setq sandbox-answers (list first t))
    (githook-redeliver)
    (sandbox-wait (= (length sandbox-requests) 3))))

(sandbox-deftest a-prefix-redelivers-as-a-new-event
  (view-start)
  (view-push "Again")
  (sandbox-go-to "^delivered")
  (githook-redeliver '(4))
  (pcase-let ((`(,first ,second) (sandbox-wait (and (cdr sandbox-requests) (sandbox-received)))))
    (should (equal (plist-get second :redelivery_of) (plist-get first :event_id)))))

;;;; The log

(sandbox-deftest the-log-pages-filters-and-acts-on-the-region
  (sandbox-add-endpoint)
  (setq sandbox-statuses '(400 400 400))
  (dolist (tag '("a" "b" "c" "d"))
    (sandbox-sh "git tag $1; githook wait || true" tag))
  (let ((githook-log-page-size 3)
        (transient-mark-mode t))
    (githook-log)
    (sandbox-wait (sandbox-shows "d: tagged.*\n.*c: tagged.*\n.*b: tagged.*\nType ]"))
    (sandbox-press "]")
    (sandbox-wait (sandbox-shows "page 2\n.*a: tagged.*\n\\'"))
    (should-error (sandbox-press "]") :type 'user-error)
    (sandbox-press "[")
    (sandbox-wait (sandbox-shows "d: tagged"))
    (setq sandbox-answers '("failed"))
    (sandbox-press "s")
    (sandbox-go-to "state failed\n.*c: tagged")
    (forward-line)
    (push-mark (point) t t)
    (forward-line)
    (sandbox-press "R")
    (sandbox-wait (sandbox-shows "state failed\n.*a: tagged.*\n\\'"))
    (githook-log-filter-since "yesteryear")
    (sandbox-wait (sandbox-shows "must be a duration"))
    (should-not (sandbox-shows "tagged"))))

(sandbox-deftest the-log-shows-one-repository-or-all
  (sandbox-add-endpoint "--repository" (sandbox-path "*"))
  (sandbox-sh "githook enable; git tag here; git init -q ../elsewhere; cd ../elsewhere
               githook enable; git commit -q --allow-empty -m Other; git tag there; githook wait")
  (githook-log)
  (sandbox-wait (sandbox-shows " here: tagged"))
  (should-not (sandbox-shows "there: tagged"))
  (sandbox-press "a")
  (sandbox-wait (sandbox-shows "elsewhere .* there: tagged")))
