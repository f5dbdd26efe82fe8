#include "base/backoff.h"

#include <QRandomGenerator>

#include <algorithm>
#include <cmath>

namespace githook
{

Millis backoff(int failures, Millis base, Millis max, double chance)
{
    const double full =
        std::min(std::ldexp(double(base), std::clamp(failures - 1, 0, 62)), double(max));
    return std::max<Millis>(1, qRound64(full * (1 + chance) / 2));
}

double jitter()
{
    return QRandomGenerator::global()->generateDouble();
}

} // namespace githook
