#include "receiver/http/server.h"

#include "base/error.h"
#include "receiver/http/tls.h"
#include "receiver/http/wire.h"

#include <QCoreApplication>
#include <QDeadlineTimer>

#include <list>
#include <optional>
#include <sstream>
#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>

namespace githook::receiver
{
namespace
{

namespace asio = boost::asio;
namespace beast = boost::beast;
using Failure = boost::system::error_code;
using asio::ip::tcp;

constexpr size_t maxHeaderBytes = 16 * 1024;
constexpr size_t maxUnfinishedBytes = 32 * maxBodyBytes;
constexpr Millis answerTimeout = 12 * oneSecond;
constexpr Millis lingerTimeout = 5 * oneSecond;
constexpr std::chrono::milliseconds sweepInterval(200);

} // namespace

/// What the connections share.
struct HttpServer::Hub {
    void accept();
    void sweep();
    void dropStalest(bool withBody);

    Millis readTimeout = 0;
    Handlers handlers;
    std::optional<asio::ssl::context> tls;
    asio::io_context io{1};
    tcp::acceptor acceptor{io};
    asio::steady_timer sweeper{io};
    asio::steady_timer pause{io};
    std::list<std::shared_ptr<Connection>> connections; ///< The one that began waiting first leads.
    size_t unfinishedBytes = 0;
    std::thread thread;
};

class HttpServer::Connection : public std::enable_shared_from_this<Connection>
{
public:
    Connection(Hub& hub, tcp::socket socket) : m_hub(hub), m_socket(std::move(socket)) {}

    void open()
    {
        m_place = m_hub.connections.insert(m_hub.connections.end(), shared_from_this());
        Failure ignored;
        m_socket.set_option(tcp::no_delay(true), ignored);
        m_peer = QString::fromStdString(m_socket.remote_endpoint(ignored).address().to_string());
        if (!m_hub.tls)
            return awaitRequest();
        enter(Stage::Handshake, m_hub.readTimeout);
        m_tls.emplace(m_socket, *m_hub.tls);
        m_tls->async_handshake(
            asio::ssl::stream_base::server, [this, self = shared_from_this()](Failure failure) {
                if (!failure && m_stage != Stage::Closed)
                    return awaitRequest();
                if (failure.category() == asio::error::get_ssl_category())
                    report({400, "tls", "no TLS: " + QString::fromStdString(failure.message())});
                close();
            });
    }

    bool holdsBody() const { return m_heldBytes > 0; }
    bool awaitsClient() const { return m_stage != Stage::Handling; }

    void checkDeadline()
    {
        const bool isLate = m_deadline.hasExpired();
        const bool owesReply = m_stage == Stage::Handling || m_stage == Stage::Writing;
        if (isLate && m_stage == Stage::Handling)
            refuse({503, "unavailable", "no answer was ready in time; try again"});
        else if (isLate && hasPartOfRequest())
            refuse({408, "too_slow", "the request took over " + formatDuration(m_hub.readTimeout)});
        else if (isLate || (!m_hub.acceptor.is_open() && !owesReply))
            close();
    }

    void evict(bool toFreeMemory)
    {
        const Refusal refusal{503, "overloaded", "an unfinished request had to make room"};
        if (toFreeMemory)
            return refuse(refusal);
        if (hasPartOfRequest())
            report(refusal);
        close();
    }

private:
    enum class Stage { Handshake, Reading, Handling, Writing, Lingering, Closed };
    using Done = std::function<void(size_t)>;

    void enter(Stage stage, Millis timeout)
    {
        m_stage = stage;
        m_deadline.setRemainingTime(timeout);
    }

    bool hasPartOfRequest() const
    {
        return m_stage == Stage::Reading && m_parser.value().got_some();
    }
    void report(const Refusal& refusal) { m_hub.handlers.onRefusal(refusal, m_peer); }

    void forgetRequest()
    {
        m_hub.unfinishedBytes -= std::exchange(m_heldBytes, 0);
        m_parser.reset();
    }

    void close()
    {
        if (std::exchange(m_stage, Stage::Closed) == Stage::Closed)
            return;
        forgetRequest();
        Failure ignored;
        m_socket.close(ignored);
        m_hub.connections.erase(m_place);
    }

    /// `done` runs only if the connection is still in the same stage.
    auto completion(Done done)
    {
        return [this, self = shared_from_this(), stage = m_stage,
                done = std::move(done)](Failure failure, size_t size) {
            try {
                if (m_stage == stage)
                    failure ? close() : done(size);
            } catch (const std::exception& error) {
                report({500, "internal", error.what()});
                close();
            }
        };
    }

    void read(Done done)
    {
        const auto space = m_input.prepare(maxHeaderBytes);
        m_tls ? m_tls->async_read_some(space, completion(std::move(done)))
              : m_socket.async_read_some(space, completion(std::move(done)));
    }

    void write(std::string bytes, Done done)
    {
        const auto kept = std::make_shared<std::string>(std::move(bytes));
        auto then = completion([kept, done = std::move(done)](size_t size) { done(size); });
        m_tls ? asio::async_write(*m_tls, asio::buffer(*kept), std::move(then))
              : asio::async_write(m_socket, asio::buffer(*kept), std::move(then));
    }

    void awaitRequest()
    {
        enter(Stage::Reading, m_hub.readTimeout);
        m_hub.connections.splice(m_hub.connections.end(), m_hub.connections, m_place);
        m_parser.emplace();
        m_parser->header_limit(maxHeaderBytes);
        m_parser->body_limit(maxBodyBytes);
        parse();
    }

    void parse()
    {
        auto& parser = m_parser.value();
        Failure failure;
        while (m_input.size() > 0 && !parser.is_done() && !failure) {
            const bool hadHeaders = parser.is_header_done();
            m_input.consume(parser.put(m_input.data(), failure));
            if (!failure && !hadHeaders && parser.is_header_done())
                return checkHeaders();
        }
        if (failure && failure != beast::http::error::need_more)
            return refuse(refusalFor(failure));
        if (parser.is_done())
            return handle();
        // The parser sets no limit on a chunk's extensions or on trailers.
        if (m_input.size() > maxHeaderBytes)
            return refuse(refusalFor(beast::http::error::header_limit));
        const size_t held = parser.get().body().size();
        m_hub.unfinishedBytes += held - std::exchange(m_heldBytes, held);
        read([this](size_t size) {
            m_input.commit(size);
            parse();
        });
        while (m_hub.unfinishedBytes > maxUnfinishedBytes)
            m_hub.dropStalest(true);
    }

    void checkHeaders()
    {
        const auto& message = m_parser.value().get();
        if (isCompressed(message))
            return refuse({415, "compressed", "the body is compressed; send it as it was signed"});
        enter(Stage::Reading, m_hub.readTimeout);
        if (m_input.size() == 0 && boost::beast::iequals(message["Expect"], "100-continue"))
            return write("HTTP/1.1 100 Continue\r\n\r\n", [this](size_t) { parse(); });
        parse();
    }

    void handle()
    {
        const auto& message = m_parser.value().get();
        Request request = requestFrom(message, m_peer);
        const bool keepAlive = message.keep_alive() && message.version() == 11;
        const bool withBody = message.method() != beast::http::verb::head;
        forgetRequest();
        enter(Stage::Handling, answerTimeout);
        m_hub.handlers.onRequest(
            std::move(request), [self = shared_from_this(), keepAlive, withBody](Response answer) {
                asio::post(self->m_hub.io, [self, keepAlive, withBody, answer = std::move(answer)] {
                    if (self->m_stage == Stage::Handling)
                        self->respond(answer, keepAlive, withBody);
                });
            });
    }

    void refuse(const Refusal& refusal)
    {
        report(refusal);
        forgetRequest();
        respond(responseTo(refusal), false, true);
    }

    void respond(const Response& response, bool keepAlive, bool withBody)
    {
        keepAlive = keepAlive && m_hub.acceptor.is_open();
        enter(Stage::Writing, m_hub.readTimeout);
        write(serialised(response, keepAlive, withBody),
              [this, keepAlive](size_t) { keepAlive ? awaitRequest() : linger(); });
    }

    /// Closing with bytes unread resets the connection, and the client may lose the reply.
    void linger()
    {
        enter(Stage::Lingering, lingerTimeout);
        Failure ignored;
        m_socket.cancel(ignored);
        m_socket.shutdown(tcp::socket::shutdown_send, ignored);
        discard();
    }

    void discard()
    {
        m_socket.async_read_some(m_input.prepare(maxHeaderBytes),
                                 completion([this](size_t) { discard(); }));
    }

    Hub& m_hub;
    std::list<std::shared_ptr<Connection>>::iterator m_place;
    tcp::socket m_socket;
    std::optional<asio::ssl::stream<tcp::socket&>> m_tls;
    QString m_peer;
    Stage m_stage = Stage::Handshake;
    QDeadlineTimer m_deadline;
    boost::beast::flat_buffer m_input;
    std::optional<beast::http::request_parser<beast::http::string_body>> m_parser;
    size_t m_heldBytes = 0;
};

void HttpServer::Hub::accept()
{
    acceptor.async_accept([this](Failure failure, tcp::socket socket) {
        if (!acceptor.is_open())
            return;
        if (failure || connections.size() >= maxConnections)
            dropStalest(false);
        if (failure) {
            // Out of descriptors, most likely; trying again at once would spin.
            pause.expires_after(std::chrono::milliseconds(5));
            return pause.async_wait([this](Failure) { accept(); });
        }
        if (connections.empty())
            sweep();
        if (connections.size() < maxConnections)
            std::make_shared<Connection>(*this, std::move(socket))->open();
        accept();
    });
}

void HttpServer::Hub::sweep()
{
    sweeper.expires_after(sweepInterval);
    sweeper.async_wait([this](Failure cancelled) {
        for (const auto& connection : std::vector(connections.begin(), connections.end()))
            connection->checkDeadline();
        if (!cancelled && !connections.empty())
            sweep();
    });
}

void HttpServer::Hub::dropStalest(bool withBody)
{
    const auto found = std::ranges::find_if(connections, [withBody](const auto& connection) {
        return withBody ? connection->holdsBody() : connection->awaitsClient();
    });
    if (found != connections.end())
        std::shared_ptr(*found)->evict(withBody);
}

HttpServer::HttpServer(const Listening& listening) : m_hub(std::make_unique<Hub>())
{
    m_hub->readTimeout = listening.readTimeout;
    if (!listening.certificateFile.isEmpty())
        m_hub->tls = tlsContext(listening.certificateFile, listening.keyFile);
    try {
        const auto address = asio::ip::make_address(listening.host.toStdString());
        m_hub->acceptor = tcp::acceptor(m_hub->io, {address, listening.port});
    } catch (const boost::system::system_error& error) {
        throw Error(QString("cannot listen on port %1 of %2: %3; give --listen another")
                        .arg(listening.port)
                        .arg(listening.host, QString::fromStdString(error.code().message())));
    }
}

HttpServer::~HttpServer()
{
    m_hub->io.stop();
    if (m_hub->thread.joinable())
        m_hub->thread.join();
}

QString HttpServer::url() const
{
    std::ostringstream text;
    text << (m_hub->tls ? "https://" : "http://") << m_hub->acceptor.local_endpoint();
    return QString::fromStdString(text.str());
}

void HttpServer::start(Handlers handlers)
{
    m_hub->handlers = std::move(handlers);
    m_hub->accept();
    m_hub->thread = std::thread([this] { m_hub->io.run(); });
}

void HttpServer::stop()
{
    asio::post(m_hub->io, [this] {
        m_hub->acceptor.close();
        m_hub->sweep();
    });
    for (bool hasEnded = false; !hasEnded; QCoreApplication::sendPostedEvents()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        hasEnded = m_hub->io.stopped();
    }
    m_hub->thread.join();
}

} // namespace githook::receiver
