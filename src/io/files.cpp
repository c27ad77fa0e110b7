// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// cv::FileStorage never sees the caller's file. It ignores failed writes, reads what follows a '?'
// in a name as options, and its parsers can crash on a file that is cut.

#include "../precomp.hpp"

#include "files.hpp"

#include "whole_file.hpp"

#include <cctype>

namespace cv {
namespace svmcv {
namespace {

const char* const BYTE_ORDER_MARK = "\xEF\xBB\xBF";
const char* const GZIP_MAGIC = "\x1F\x8B";
const char* const BLANKS = " \t\r\n";

//! In bytes. The settings of a filter take more, and the XML header in which a cut crashes OpenCV's
//! parser takes less.
const size_t SHORTEST_TEXT = 45;

bool startsWith(const std::string& text, const char* start)
{
    return text.compare(0, std::strlen(start), start) == 0;
}

bool endsWith(const std::string& text, const std::string& end)
{
    return text.size() >= end.size() && std::equal(end.rbegin(), end.rend(), text.rbegin());
}

[[noreturn]] void refuse(const String& cause)
{
    CV_Error(Error::StsParseError, cause);
}

//! The size of the text, modulo 2^32, which a gzip file states in its last four bytes (RFC 1952).
uint32_t statedSize(const std::string& gzip)
{
    const size_t headerAndTrailer = 18;
    uint32_t size = 0;
    for (size_t k = 1; k <= sizeof(size) && gzip.size() >= headerAndTrailer; ++k)
        size = size << 8 | static_cast<uchar>(gzip[gzip.size() - k]);
    return size;
}

//! Returns the text of a storage in memory.
std::string writeAndClose(const Algorithm& algorithm, FileStorage storage)
{
    CV_Assert(storage.isOpened());
    storage << algorithm.getDefaultName() << "{";
    algorithm.write(storage);
    storage << "}";
    return storage.releaseAndGetString();
}

//! What a file of this name is to hold.
std::string bytesOf(const Algorithm& algorithm, String name)
{
    for (char& letter : name)
        letter = static_cast<char>(std::tolower(static_cast<uchar>(letter)));
    const String packing = endsWith(name, ".gz") ? ".gz" : "";
    const String extension = endsWith(name, ".xml" + packing)    ? ".xml"
                             : endsWith(name, ".json" + packing) ? ".json"
                                                                 : ".yml";
    std::string text =
        writeAndClose(algorithm, FileStorage(extension, FileStorage::WRITE | FileStorage::MEMORY));
    if (packing.empty())
        return text;
    // OpenCV compresses only into a file. After a failed write, zlib leaves out the trailer.
    const ScratchFile scratch((extension + packing).c_str(), "");
    writeAndClose(algorithm, FileStorage(scratch.name, FileStorage::WRITE));
    std::string gzip = readWholeFile(scratch.name);
    if (statedSize(gzip) != static_cast<uint32_t>(text.size()))
        CV_Error(Error::StsError, "the temporary folder that compression needs is full");
    return gzip;
}

FileStorage parse(const String& source, int flags)
{
    try
    {
        FileStorage storage(source, FileStorage::READ | flags);
        if (storage.isOpened())
            return storage;
    }
    catch (const Exception& error)
    {
        // A parser says "name(line): cause". Some versions of OpenCV swap it with the function.
        const String report = error.func + "\n" + error.err;
        const size_t end = report.find("): "), start = report.rfind('(', end);
        if (error.code == Error::StsParseError && end != String::npos && start != String::npos)
            refuse("it is cut short or malformed at line " +
                   report.substr(start + 1, end - start - 1) +
                   report.substr(end + 1, report.find('\n', end) - end - 1));
        if (error.code == Error::StsNoMem)
            throw;
    }
    refuse("it is cut short or malformed; expected text that starts with %YAML, <?xml or {");
}

FileStorage parseGzip(const std::string& gzip)
{
    // A cut leaves arbitrary bytes where the size should be. Deflate packs at most 1032 into one.
    const size_t size = statedSize(gzip), bestRatio = 1032;
    if (size < SHORTEST_TEXT || size / bestRatio > gzip.size())
        refuse("it is compressed, and empty or cut short");
    const ScratchFile scratch(".gz", gzip);
    return parse(scratch.name, 0);
}

FileStorage parseText(std::string text)
{
    if (startsWith(text, BYTE_ORDER_MARK))
        text.erase(0, std::strlen(BYTE_ORDER_MARK));
    if (text.find('\0') != String::npos)
        refuse("it holds NUL bytes, as a binary, damaged or UTF-16 file does; expected UTF-8 text");
    text.erase(0, text.find_first_not_of(BLANKS));
    text.erase(text.find_last_not_of(BLANKS) + 1);
    if (text.empty())
        refuse("it is empty");
    if (text[0] == '#' && text.find("\n%YAML") != String::npos)
    {
        // Comments may precede YAML's header, but OpenCV looks for it in the first line.
        text.insert(text.find("\n%YAML") + 1, "#");
        text.replace(0, text.find('\n'), "%YAML:1.0");
    }
    if (startsWith(text, "<?xml") && !endsWith(text, "</opencv_storage>") && !endsWith(text, "-->"))
        refuse("it is cut short; expected </opencv_storage> at its end");
    if (startsWith(text, "{") && !endsWith(text, "}"))
        refuse("it is cut short; expected } at its end");
    text += '\n';
    return parse(text, FileStorage::MEMORY);
}

//! The map of that name. A file that its owner wrote through write() may call it anything.
FileNode findMap(const FileStorage& storage, const String& name)
{
    const FileNode root = storage.root();
    if (!root.isMap() || root.begin() == root.end())
        refuse("it is cut short or holds no map; expected " + name);
    if (root[name].isMap())
        return root[name];
    if (!root[name].empty())
        refuse("it is cut short or malformed; expected a map under " + name);
    const FileNode first = *root.begin();
    if (!first.isMap() || startsWith(first.name(), "svmcv_"))
        refuse("it holds " + first.name() + "; expected the map " + name);
    return first;
}

//! YAML that is cut may still parse, and then lacks a key.
void readMap(const FileNode& map, Algorithm& algorithm)
{
    try
    {
        algorithm.read(map);
    }
    catch (const Exception& error)
    {
        if (error.err.find("missing") == String::npos || error.err.find("cut") != String::npos)
            throw;
        refuse(error.err + ". The file may be cut short");
    }
}

template <typename Call>
void namingFile(const char* verb, const String& filename, const Call& call)
{
    try
    {
        call();
    }
    catch (const Exception& error)
    {
        CV_Error_(error.code, ("cannot %s \"%s\": %s", verb, filename.c_str(), error.err.c_str()));
    }
}

} // namespace

void saveAlgorithm(const Algorithm& algorithm, const String& filename)
{
    namingFile("save", filename, [&] { replaceWholeFile(filename, bytesOf(algorithm, filename)); });
}

void loadAlgorithm(const String& filename, Algorithm& algorithm)
{
    namingFile("load", filename, [&] {
        std::string bytes = readWholeFile(filename);
        const FileStorage storage =
            startsWith(bytes, GZIP_MAGIC) ? parseGzip(bytes) : parseText(std::move(bytes));
        readMap(findMap(storage, algorithm.getDefaultName()), algorithm);
    });
}

} // namespace svmcv
} // namespace cv
