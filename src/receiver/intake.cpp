#include "receiver/intake.h"

namespace githook::receiver
{
namespace
{

using Novelty = Arrival::Novelty;
using terminal::Style;

constexpr size_t maxPendingBytes = 16 * maxBodyBytes;
constexpr size_t pendingOverhead = 1024;

std::pair<Counter, const char*> namesOf(Novelty novelty)
{
    if (novelty == Novelty::New)
        return {Counter::Accepted, "accepted"};
    return novelty == Novelty::Replay ? std::pair(Counter::Replay, "replay")
                                      : std::pair(Counter::Duplicate, "duplicate");
}

} // namespace

Intake::Intake(const StoreAddress& address, QueueId queue, Trust trust, LiveLog& log,
               Metrics& metrics, std::function<void()> onNews, Clock clock)
    : m_store(address), m_queue(queue), m_trust(std::move(trust)), m_log(log), m_metrics(metrics),
      m_onNews(std::move(onNews)), m_clock(std::move(clock)),
      m_pending(maxPendingBytes, [this](std::vector<Pending>& batch) { commit(batch); })
{
}

void Intake::take(const Request& request, Reply reply)
{
    const Millis now = m_clock();
    auto verdict = admit(m_trust, request.headers, request.body, now);
    if (const auto* webhook = std::get_if<Webhook>(&verdict)) {
        const Millis clockOffset =
            m_clockOffsets.addSample(webhook->event.installation(), webhook->proof.sentAt, now);
        Pending pending{
            {webhook->event, webhook->fingerprint(), clockOffset}, request.peer, std::move(reply)};
        if (m_pending.offer(pending, size_t(request.body.size()) + pendingOverhead))
            return;
        reply = std::move(pending.reply);
        verdict = Refusal{503, "overloaded", "too much is waiting to be stored; try again"};
    }
    note(std::get<Refusal>(verdict), request.peer);
    reply(responseTo(std::get<Refusal>(verdict)));
}

void Intake::note(const Refusal& refusal, const QString& peer)
{
    if (refusal.status == 503)
        m_metrics.count(Counter::Unavailable);
    else
        m_metrics.count(Counter::Invalid, refusal.reason);
    m_log.refused(refusal, peer);
}

void Intake::commit(std::vector<Pending>& batch)
{
    QList<Arrival> arrivals;
    for (const Pending& pending : batch)
        arrivals << pending.arrival;
    QList<Novelty> novelties;
    try {
        novelties = m_store.with(
            [&](Database& database) { return addEvents(database, m_queue, arrivals, m_clock()); });
    } catch (const std::exception& error) {
        // The cause may name paths and hosts, so only the log gets it.
        for (const Pending& pending : batch) {
            note({503, "unavailable", error.what()}, pending.peer);
            pending.reply(responseTo({503, "unavailable", "the store is unavailable; try again"}));
        }
        return;
    }
    for (size_t i = 0; i < batch.size(); ++i) {
        const auto [counter, word] = namesOf(novelties[qsizetype(i)]);
        m_metrics.count(counter);
        batch[i].reply({202, R"({"status":")" + QByteArray(word) + "\"}\n"});
    }
    // Only now that no sender waits for it.
    for (size_t i = 0; i < batch.size(); ++i)
        logArrival(batch[i].arrival.event, novelties[qsizetype(i)]);
    if (novelties.contains(Novelty::New))
        m_onNews();
}

void Intake::logArrival(const Event& event, Novelty novelty)
{
    const bool isNew = novelty == Novelty::New;
    m_log.write({namesOf(novelty).second, isNew ? Style::Good : Style::Warning},
                event.label() + (isNew ? "" : "  (ignored: already in the inbox)"));
}

} // namespace githook::receiver
