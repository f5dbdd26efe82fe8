#include "base/error.h"
#include "cli/agent.h"
#include "cli/commands.h"
#include "cli/views.h"

namespace githook::cli
{
namespace
{

int showSecret(const Arguments& arguments)
{
    const QString name = arguments.operands[0];
    const QJsonObject result = ask("secret.show", {{"name", name}});
    const bool wantsPublic = arguments.has("public");
    const QStringList values = toStrings(result[wantsPublic ? "public_keys" : "secrets"]);
    if (values.isEmpty())
        throw Error(name + (wantsPublic ? " has no public key; only `signature = ed25519` has one"
                                        : " has no secret, since it does not sign"));
    // The oldest is the one that every receiver can still verify with.
    for (const QString& value : arguments.has("all") ? values : values.first(1))
        printExact(value);
    if (values.size() > 1 && !arguments.has("all"))
        printNote("A rotation is under way, and this is the old one; --all shows each.");
    return exitSuccess;
}

int rotate(const Arguments& arguments)
{
    const QString name = arguments.operands[0];
    const bool finish = arguments.has("finish");
    const QJsonObject result = ask("secret.rotate", {{"name", name}, {"finish", finish}});
    printExact(result["secret"].toString());
    if (result["public_key"].isString())
        printNote("Its public key is " + result["public_key"].toString());
    printNote(finish ? "From now on " + name + " signs with this secret alone."
                     : "Add it to the receiver, then run `githook secret rotate " + name +
                           " --finish`.");
    return exitSuccess;
}

} // namespace

QList<Command> secretCommands()
{
    return {
        {.name = "secret show",
         .operands = "NAME",
         .summary = "Print an endpoint's secret",
         .details =
             "During a rotation it prints the old one, which single-valued headers still use.",
         .options = {{.name = "all", .help = "Each secret on a line, the oldest first"},
                     {.name = "public", .help = "The public key (whpk_...) of an ed25519 secret"}},
         .examples = {"githook secret show deploy", "githook secret show deploy --public"},
         .run = showSecret},
        {.name = "secret rotate",
         .operands = "NAME",
         .summary = "Make a new secret, and print it",
         .details = "Until --finish, webhook-signature lists both signatures and the other headers "
                    "keep the old secret, so no delivery fails meanwhile.",
         .options = {{.name = "finish", .help = "Drop the old secret"}},
         .examples = {"githook secret rotate deploy", "githook secret rotate deploy --finish"},
         .run = rotate},
    };
}

} // namespace githook::cli
