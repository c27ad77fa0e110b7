// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "whole_file.hpp"

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <io.h>
#include <windows.h>
#else
#include <unistd.h>
#endif

namespace cv {
namespace svmcv {
namespace {

//! Bytes in one read or write.
const size_t BLOCK = 1 << 16;

//! The permissions of a new file, which the umask then narrows.
const int FOR_ALL = 0666, FOR_OWNER = 0600;

//! Throws with errno unless a system call has succeeded.
void check(bool succeeded)
{
    if (!succeeded)
        CV_Error(Error::StsError, std::generic_category().message(errno));
}

#ifdef _WIN32

using Path = std::wstring;
using Status = struct _stat64;
const wchar_t* const SEPARATORS = L"/\\:";

Path pathOf(const String& name)
{
    const bool utf8 =
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, name.c_str(), -1, nullptr, 0) > 0;
    Path path(name.size() + 1, 0);
    MultiByteToWideChar(utf8 ? CP_UTF8 : CP_ACP, 0, name.c_str(), -1, &path[0],
                        static_cast<int>(path.size()));
    return path.c_str();
}

int openPath(const Path& path, int flags, int)
{
    return _wopen(path.c_str(), flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
}

bool findStatus(const Path& path, Status& status)
{
    return _wstat64(path.c_str(), &status) == 0;
}

Path followLinks(const Path& path)
{
    const HANDLE file =
        CreateFileW(path.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    nullptr, OPEN_EXISTING, 0, nullptr);
    if (file == INVALID_HANDLE_VALUE)
        return path;
    Path target(GetFinalPathNameByHandleW(file, nullptr, 0, 0) + 1, 0);
    target.resize(
        GetFinalPathNameByHandleW(file, &target[0], static_cast<DWORD>(target.size()), 0));
    CloseHandle(file);
    return target.empty() ? path : target;
}

//! A new file gets the permissions of its folder.
void copyPermissions(const Status&, int) {}

void flushToDisk(int descriptor)
{
    check(_commit(descriptor) == 0);
}

void renameOver(const Path& source, const Path& target)
{
    if (!MoveFileExW(source.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING))
        CV_Error(Error::StsError, std::system_category().message(static_cast<int>(GetLastError())));
}

void removePath(const Path& path)
{
    _wunlink(path.c_str());
}

#else

using Path = std::string;
using Status = struct stat;
const char* const SEPARATORS = "/";

Path pathOf(const String& name)
{
    return name;
}

int openPath(const Path& path, int flags, int permissions)
{
    return open(path.c_str(), flags | O_CLOEXEC, permissions);
}

bool findStatus(const Path& path, Status& status)
{
    return stat(path.c_str(), &status) == 0;
}

//! Unlike realpath(), it also finds a target that does not exist yet.
Path followLinks(Path path)
{
    const int mostLinks = 40; // as in Linux
    std::vector<char> target(BLOCK);
    for (int links = 0; links < mostLinks; ++links)
    {
        const ssize_t length = readlink(path.c_str(), target.data(), target.size());
        if (length <= 0)
            return path;
        path.erase(target[0] == '/' ? 0 : path.find_last_of(SEPARATORS) + 1);
        path.append(target.data(), length);
    }
    CV_Error(Error::StsError, std::generic_category().message(ELOOP));
}

//! As far as it can: only root may give a file away, and some file systems have no permissions.
void copyPermissions(const Status& old, int descriptor)
{
    const bool sameGroup = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                           fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
    fchmod(descriptor, old.st_mode & (S_IRWXU | S_IRWXO | (sameGroup ? S_IRWXG : 0)));
}

void flushToDisk(int descriptor)
{
    check(fsync(descriptor) == 0 || errno == EINVAL);
}

void renameOver(const Path& source, const Path& target)
{
    check(std::rename(source.c_str(), target.c_str()) == 0);
}

void removePath(const Path& path)
{
    unlink(path.c_str());
}

#endif

class OpenFile
{
public:
    OpenFile(const Path& path, int flags, int permissions = FOR_OWNER)
        : descriptor_(openPath(path, flags, permissions))
    {
        check(descriptor_ >= 0);
    }
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile()
    {
        if (descriptor_ >= 0)
            ::close(descriptor_);
    }

    int descriptor() const { return descriptor_; }

    void write(const std::string& bytes) const
    {
        for (size_t done = 0; done < bytes.size();)
        {
            const auto size = static_cast<unsigned>(std::min(BLOCK, bytes.size() - done));
            const auto count = ::write(descriptor_, bytes.data() + done, size);
            check(count > 0 || errno == EINTR);
            done += count > 0 ? count : 0;
        }
    }

    //! A network file system may report a failed write only now.
    void close()
    {
        const int descriptor = descriptor_;
        descriptor_ = -1;
        check(::close(descriptor) == 0);
    }

private:
    int descriptor_;
};

//! Whether it exists. Throws for a name that cannot be a file's.
bool examine(const String& filename, Status& status)
{
    if (filename.empty() || filename.find('\0') != String::npos)
        CV_Error(Error::StsBadArg, "the name is empty or holds a NUL; expected a path");
    const bool exists = findStatus(pathOf(filename), status);
    if (exists && (status.st_mode & S_IFMT) == S_IFDIR)
        CV_Error(Error::StsBadArg, "it is a folder; expected a file");
    return exists;
}

//! Its name is short, because the target's may be as long as a name can be.
Path draftBeside(const Path& target)
{
    std::random_device random;
    return target.substr(0, target.find_last_of(SEPARATORS) + 1) +
           pathOf(format(".svmcv-%08x%08x.tmp", random(), random()));
}

} // namespace

std::string readWholeFile(const String& filename)
{
    Status status;
    examine(filename, status);
    const OpenFile file(pathOf(filename), O_RDONLY);
    std::string bytes;
    std::vector<char> block(BLOCK);
    while (const auto count = ::read(file.descriptor(), block.data(), static_cast<unsigned>(BLOCK)))
    {
        check(count > 0 || errno == EINTR);
        bytes.append(block.data(), count > 0 ? count : 0);
    }
    return bytes;
}

void replaceWholeFile(const String& filename, const std::string& bytes)
{
    Status old;
    const bool exists = examine(filename, old);
    if (exists)
    {
        // Renaming would pass over a file's protection from writing.
        OpenFile file(pathOf(filename), O_WRONLY);
        if ((old.st_mode & S_IFMT) != S_IFREG)
        {
            file.write(bytes);
            file.close();
            return;
        }
    }
    const Path target = followLinks(pathOf(filename)), draft = draftBeside(target);
    try
    {
        OpenFile file(draft, O_WRONLY | O_CREAT | O_EXCL, exists ? FOR_OWNER : FOR_ALL);
        if (exists)
            copyPermissions(old, file.descriptor());
        file.write(bytes);
        flushToDisk(file.descriptor());
        file.close();
        renameOver(draft, target);
    }
    catch (...)
    {
        removePath(draft);
        throw;
    }
}

ScratchFile::ScratchFile(const char* suffix, const std::string& bytes) : name(tempfile(suffix))
{
    try
    {
        OpenFile file(pathOf(name), O_WRONLY | O_CREAT | O_EXCL);
        file.write(bytes);
        file.close();
    }
    catch (const Exception& error)
    {
        removePath(pathOf(name));
        CV_Error(error.code, error.err + ", in the temporary folder that compression needs");
    }
}

ScratchFile::~ScratchFile()
{
    removePath(pathOf(name));
}

} // namespace svmcv
} // namespace cv
