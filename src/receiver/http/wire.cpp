#include "receiver/http/wire.h"

#include <boost/beast/http/write.hpp>

#include <sstream>

namespace githook::receiver
{
namespace
{

namespace beast = boost::beast;

QByteArray bytesOf(boost::beast::string_view text)
{
    return {text.data(), qsizetype(text.size())};
}

} // namespace

Request requestFrom(const WireRequest& message, const QString& peer)
{
    const auto target = message.target();
    const size_t mark = std::min(target.find('?'), target.size());
    Request request{.method = bytesOf(message.method_string()),
                    .path = bytesOf(target.substr(0, mark)),
                    .query = bytesOf(target.substr(mark)).mid(1),
                    .body = bytesOf(message.body()),
                    .peer = peer};
    for (const auto& field : message)
        request.headers << Header{bytesOf(field.name_string()), bytesOf(field.value())};
    return request;
}

bool isCompressed(const WireRequest& message)
{
    const auto hasOtherThan = [&message](beast::http::field field, const char* allowed) {
        return message.count(field) > 0 && !boost::beast::iequals(message[field], allowed);
    };
    return hasOtherThan(beast::http::field::content_encoding, "identity") ||
           hasOtherThan(beast::http::field::transfer_encoding, "chunked");
}

Refusal refusalFor(boost::system::error_code failure)
{
    if (failure == beast::http::error::body_limit)
        return {413, "too_large", "the body is over the limit of 1 MiB"};
    if (failure == beast::http::error::header_limit)
        return {431, "too_large", "the headers are over the limit of 16 KiB"};
    return {400, "malformed", "not an HTTP request: " + QString::fromStdString(failure.message())};
}

std::string serialised(const Response& response, bool keepAlive, bool withBody)
{
    beast::http::response_header<> head;
    head.result(unsigned(response.status));
    for (const Header& header : response.headers)
        head.insert(header.name.constData(), header.value.constData());
    if (response.status != 304)
        head.set(beast::http::field::content_length, std::to_string(response.body.size()));
    if (!keepAlive)
        head.set(beast::http::field::connection, "close");
    std::ostringstream bytes;
    bytes << head;
    bytes.write(response.body.constData(), withBody ? response.body.size() : 0);
    return std::move(bytes).str();
}

} // namespace githook::receiver
