#pragma once

#include "base/error.h"

#include <curl/curl.h>

#include <memory>

/// Ownership and error handling for libcurl's handles. Internal to this library.
namespace githook::http
{

template <auto destroy>
struct CurlDeleter {
    void operator()(auto* handle) const { destroy(handle); }
};

using EasyHandle = std::unique_ptr<CURL, CurlDeleter<curl_easy_cleanup>>;
using MultiHandle = std::unique_ptr<CURLM, CurlDeleter<curl_multi_cleanup>>;
using ShareHandle = std::unique_ptr<CURLSH, CurlDeleter<curl_share_cleanup>>;
using HeaderList = std::unique_ptr<curl_slist, CurlDeleter<curl_slist_free_all>>;

/// Throws if libcurl rejects `option` or `value`.
void setOption(CURL* handle, CURLoption option, auto value)
{
    if (const CURLcode code = curl_easy_setopt(handle, option, value); code != CURLE_OK)
        throw Error(QString("cannot set libcurl's option %1: %2")
                        .arg(option)
                        .arg(curl_easy_strerror(code)));
}

} // namespace githook::http
