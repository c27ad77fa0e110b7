// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// cv::FileStorage never sees the caller's file. It ignores failed writes, reads what follows a '?'
// in a name as options, and its parsers can crash on a file that is cut.

#include "../precomp.hpp"

#include "storage.hpp"

#include "opencv2/core/utils/filesystem.hpp"

#include <cctype>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#ifdef _WIN32
#include <io.h>
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/xattr.h>
#endif

namespace cv {
namespace svmcv {
namespace {

//! Bytes in one read. No system has a longer access control list (ACL).
const size_t BLOCK = 1 << 16;

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

//! Removes the named file at the end of its scope.
template <typename Char>
using Remover = std::unique_ptr<const Char, int (*)(const Char*)>;

//! Throws with errno unless a system call has succeeded.
void check(bool succeeded)
{
    if (!succeeded)
        CV_Error(Error::StsError, std::generic_category().message(errno));
}

File own(FILE* stream)
{
    check(stream != nullptr);
    return File(stream, std::fclose);
}

std::string readAll(const File& file)
{
    std::string bytes, block(BLOCK, 0);
    while (const size_t count = std::fread(&block[0], 1, block.size(), file.get()))
        bytes.append(block, 0, count);
    check(!std::ferror(file.get()));
    return bytes;
}

void writeAll(const File& file, const std::string& bytes)
{
    check(std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
          std::fflush(file.get()) == 0);
}

//! A draft is renamed over its target once it is whole, so a failure or a crash loses nothing. Its
//! name is short, because the target's may be as long as a name can be.
String draftBeside(const String& target, const char* separators)
{
    std::random_device random;
    return target.substr(0, target.find_last_of(separators) + 1) +
           format(".svmcv-%08x%08x.tmp", random(), random());
}

#ifdef _WIN32

void checkWindows(bool succeeded)
{
    if (!succeeded)
        CV_Error(Error::StsError, std::system_category().message(static_cast<int>(GetLastError())));
}

std::wstring fromUtf8(const String& name)
{
    std::wstring wide(name.size() + 1, 0);
    checkWindows(MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, name.c_str(), -1, &wide[0],
                                     static_cast<int>(wide.size())) > 0);
    return wide;
}

File openToRead(const String& name)
{
    return own(_wfopen(fromUtf8(name).c_str(), L"rb"));
}

//! The temporary folder is the user's own, and cv::tempfile() gives no UTF-8.
File createScratch(const String& name)
{
    return own(std::fopen(name.c_str(), "wb"));
}

void replaceFile(const String& name, const std::string& bytes)
{
    const std::wstring target = fromUtf8(name), draft = fromUtf8(draftBeside(name, "/\\:"));
    const Remover<wchar_t> remover(draft.c_str(), _wremove);
    File file = own(_wfopen(draft.c_str(), L"wb"));
    std::vector<char> acl(BLOCK);
    DWORD size = BLOCK;
    if (GetFileSecurityW(target.c_str(), DACL_SECURITY_INFORMATION, acl.data(), size, &size))
        checkWindows(SetFileSecurityW(draft.c_str(), DACL_SECURITY_INFORMATION, acl.data()));
    writeAll(file, bytes);
    check(_commit(_fileno(file.get())) == 0);
    file.reset();
    checkWindows(MoveFileExW(draft.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING));
}

#else

File openToRead(const String& name)
{
    return own(std::fopen(name.c_str(), "rb"));
}

//! A file that is not private gets the permissions that the umask leaves.
File createScratch(const String& name, bool isPrivate = true)
{
    const mode_t others = isPrivate ? 0 : S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH;
    const int descriptor =
        open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR | others);
    check(descriptor >= 0);
    return own(fdopen(descriptor, "wb"));
}

//! Only root may give a file away. The draft stays private unless it can have the old group, since
//! the same permissions would else serve other people.
void copyAccess(const String& name, const struct stat& old, int draft)
{
    if (fchown(draft, old.st_uid, old.st_gid) != 0 &&
        fchown(draft, static_cast<uid_t>(-1), old.st_gid) != 0)
        return;
#ifdef __linux__
    // Under an ACL the group's bits are its mask. So the draft takes the old ACL, or has none.
    const char* const key = "system.posix_acl_access";
    const auto hasNone = [] { return errno == ENODATA || errno == ENOTSUP; };
    std::vector<char> acl(BLOCK);
    const ssize_t size = getxattr(name.c_str(), key, acl.data(), acl.size());
    check(size >= 0 ? fsetxattr(draft, key, acl.data(), size, 0) == 0
                    : hasNone() && (fremovexattr(draft, key) == 0 || hasNone()));
#endif
    fchmod(draft, old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO)); // Some file systems have none.
}

void replaceFile(const String& name, const std::string& bytes)
{
    struct stat old = {};
    const bool exists = lstat(name.c_str(), &old) == 0;
    if (exists)
    {
        // Renaming would pass over a file's protection from writing, and remove a device or a pipe.
        const File file = own(std::fopen(name.c_str(), "ab"));
        check(fstat(fileno(file.get()), &old) == 0);
        if (!S_ISREG(old.st_mode))
            return writeAll(file, bytes);
    }
    const String target = utils::fs::canonical(name), draft = draftBeside(target, "/");
    const File file = createScratch(draft, exists);
    const Remover<char> remover(draft.c_str(), std::remove);
    if (exists)
        copyAccess(target, old, fileno(file.get()));
    writeAll(file, bytes);
    check(fsync(fileno(file.get())) == 0 || errno == EINVAL);
    check(std::rename(draft.c_str(), target.c_str()) == 0);
}

#endif

bool endsWith(const std::string& text, const std::string& end)
{
    return text.size() >= end.size() && std::equal(end.rbegin(), end.rend(), text.rbegin());
}

//! The size of the text, modulo 2^32, which a gzip file states in its last four bytes (RFC 1952).
uint32_t statedSize(const std::string& gzip)
{
    const size_t headerAndTrailer = 18;
    uint32_t size = 0;
    for (size_t k = 1; k <= sizeof(size) && gzip.size() >= headerAndTrailer; ++k)
        size = size << CHAR_BIT | static_cast<uchar>(gzip[gzip.size() - k]);
    return size;
}

//! What a file of this name is to hold.
std::string serialise(const Algorithm& algorithm, String name)
{
    const auto write = [&](const String& target, int flags) {
        FileStorage storage(target, FileStorage::WRITE | flags);
        algorithm.write(storage << algorithm.getDefaultName() << "{");
        return (storage << "}").releaseAndGetString();
    };
    for (char& letter : name)
        letter = static_cast<char>(std::tolower(static_cast<uchar>(letter)));
    const String gz = endsWith(name, ".gz") ? ".gz" : "";
    const String extension = endsWith(name, ".xml" + gz)    ? ".xml"
                             : endsWith(name, ".json" + gz) ? ".json"
                                                            : ".yml";
    std::string text = write(extension, FileStorage::MEMORY);
    if (gz.empty())
        return text;
    // OpenCV compresses only into a file. After a failed write, zlib leaves out the trailer.
    const String scratch = tempfile((extension + gz).c_str());
    const Remover<char> remover(scratch.c_str(), std::remove);
    createScratch(scratch);
    write(scratch, 0);
    std::string gzip = readAll(own(std::fopen(scratch.c_str(), "rb")));
    if (statedSize(gzip) != static_cast<uint32_t>(text.size()))
        CV_Error(Error::StsError, "the temporary folder that compression needs is full");
    return gzip;
}

void expect(bool valid, const String& cause)
{
    if (!valid)
        CV_Error(Error::StsParseError, cause);
}

FileStorage parse(const String& source, int flags)
{
    try
    {
        return FileStorage(source, FileStorage::READ | flags);
    }
    catch (const Exception& error)
    {
        if (error.code == Error::StsNoMem)
            throw;
        // A parser says "name(line): cause". Some versions of OpenCV swap it with the function.
        const String report = error.func + "\n" + error.err;
        const size_t end = report.find("): "), start = report.rfind('(', end) + 1;
        expect(error.code == Error::StsParseError && end != String::npos,
               "expected text that starts with %YAML, <?xml or {");
        CV_Error(Error::StsParseError,
                 "line " + report.substr(start, end - start) +
                     report.substr(end + 1, report.find('\n', end) - end - 1));
    }
}

FileStorage parseGzip(const std::string& gzip)
{
    // A cut leaves arbitrary bytes where the size should be. Any text is longer than the XML
    // header, in which a cut crashes OpenCV's parser, and deflate packs at most 1032 bytes into
    // one.
    const size_t size = statedSize(gzip), xmlHeader = 45, bestRatio = 1032;
    expect(size >= xmlHeader && size / bestRatio <= gzip.size(), "its gzip trailer is missing");
    const String scratch = tempfile(".gz");
    const Remover<char> remover(scratch.c_str(), std::remove);
    writeAll(createScratch(scratch), gzip);
    return parse(scratch, 0);
}

FileStorage parseText(std::string text)
{
    expect(text.find('\0') == String::npos, "it holds NUL bytes, as UTF-16 does; expected UTF-8");
    text.erase(0, text.find_first_not_of("\xEF\xBB\xBF \t\r\n")); // a byte order mark, and blanks
    text.erase(text.find_last_not_of(" \t\r\n") + 1);
    expect(!text.empty(), "it is empty");
    if (text[0] == '#' && text.find("\n%YAML") != String::npos)
    {
        // Comments may precede YAML's header, but OpenCV looks for it in the first line.
        text.insert(text.find("\n%YAML") + 1, "#");
        text.replace(0, text.find('\n'), "%YAML:1.0");
    }
    expect(text[0] != '<' || endsWith(text, "</opencv_storage>") || endsWith(text, "-->"),
           "expected </opencv_storage> at its end");
    expect(text[0] != '{' || text.back() == '}', "expected } at its end");
    return parse(text += '\n', FileStorage::MEMORY);
}

//! The map of that name, or else the first: a caller of write() may name it anything.
FileNode findMap(const FileNode& root, const String& name)
{
    expect(root.isMap() && root.begin() != root.end(), "expected the map " + name);
    const FileNode map = root[name].empty() ? *root.begin() : root[name];
    expect(map.isMap() && (map.name() == name || map.name().find("svmcv_") != 0),
           "it holds " + map.name() + "; expected the map " + name);
    return map;
}

//! Adds the file's name to any error. A cut can show as any fault of syntax, or as a missing key.
template <typename Call>
void namingFile(const char* verb, const String& filename, const Call& call)
{
    try
    {
        if (filename.empty() || filename.find('\0') != String::npos)
            CV_Error(Error::StsBadArg, "the name is empty or holds a NUL; expected a path");
        if (utils::fs::isDirectory(filename))
            CV_Error(Error::StsBadArg, "it is a folder; expected a file");
        call();
    }
    catch (const Exception& error)
    {
        const char* kind =
            error.code == Error::StsParseError ? ", which is cut short or invalid" : "";
        CV_Error_(error.code,
                  ("cannot %s \"%s\"%s: %s", verb, filename.c_str(), kind, error.err.c_str()));
    }
}

} // namespace

void saveAlgorithm(const Algorithm& algorithm, const String& filename)
{
    namingFile("save", filename, [&] { replaceFile(filename, serialise(algorithm, filename)); });
}

void loadAlgorithm(const String& filename, Algorithm& algorithm)
{
    namingFile("load", filename, [&] {
        std::string bytes = readAll(openToRead(filename));
        const bool gzip = bytes.compare(0, 2, "\x1F\x8B") == 0;
        const FileStorage storage = gzip ? parseGzip(bytes) : parseText(std::move(bytes));
        algorithm.read(findMap(storage.root(), algorithm.getDefaultName()));
    });
}

} // namespace svmcv
} // namespace cv
