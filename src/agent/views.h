#pragma once

#include "agent/agent.h"
#include "queue/history.h"

#include <QJsonArray>

/// The protocol's objects.
namespace githook::agent
{

/// The maximum number of deliveries in one reply or notification.
constexpr qsizetype maxListedDeliveries = 1000;

QJsonObject describeAgent();

/// Never throws: what is broken is among its problems.
QJsonObject describeStatus(Agent& agent);

QJsonObject describeEndpoint(Agent& agent, const Endpoint& endpoint, const queue::Totals& totals);
QJsonArray describeEndpoints(Agent& agent, const QList<Endpoint>& endpoints);

QJsonObject describeRepository(const capture::Clone& clone, const Settings& settings,
                               const queue::Totals& totals);

QJsonArray describeDeliveries(Agent& agent, const QList<qint64>& rows);

/// With its envelope, its attempts and advice.
QJsonObject describeInFull(Agent& agent, qint64 row);

} // namespace githook::agent
