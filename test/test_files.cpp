// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"

#include "opencv2/core/utils/filesystem.hpp"

#include <cstdio>
#include <fstream>
#include <iterator>

#ifndef _WIN32
#include <csignal>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/xattr.h>
#endif

// save() replaces a file whole or not at all, and load() names the file and the cause.

namespace opencv_test {
namespace {

const char* const EXTENSIONS[] = {".yml", ".xml", ".json", ".yml.gz", ".xml.gz", ".json.gz"};

std::string contentsOf(const String& file)
{
    std::ifstream stream(file, std::ios::binary);
    return std::string(std::istreambuf_iterator<char>(stream), std::istreambuf_iterator<char>());
}

void fill(const String& file, const std::string& bytes)
{
    std::ofstream(file, std::ios::binary) << bytes;
}

String stateOf(const Algorithm& algorithm)
{
    FileStorage storage(".yml", FileStorage::WRITE | FileStorage::MEMORY);
    algorithm.write(storage);
    return storage.releaseAndGetString();
}

//! Each test runs on views and on a filter, in a folder of its own.
class Svmcv_Files : public testing::TestWithParam<std::string>
{
protected:
    Svmcv_Files()
    {
        cv::utils::fs::createDirectory(folder);
        const Scene scene = planarScene(6, 12, 1, 0.1);
        const Ptr<CorrespondenceViewFilter> filter = CorrespondenceViewFilter::create();
        saved = filter;
        if (GetParam() == "views")
            saved = filter->filter(scene.points1, scene.points2, noArray());
        const Matx33d camera(800, 0, 400, 0, 810, 300, 0, 0, 1);
        filter->setCameras(camera, Vec4d(0.1, -0.25, 0, 0.125), camera, noArray());
        filter->setMethod(METHOD_RIGID);
        filter->setThreshold(2.75);
        filter->setMaxSheets(12);
    }

    ~Svmcv_Files() CV_OVERRIDE { cv::utils::fs::remove_all(folder); }

    String path(const String& name) const { return folder + "/" + name; }

    Ptr<Algorithm> load(const String& file) const
    {
        if (GetParam() == "views")
            return CorrespondenceViews::load(file);
        return CorrespondenceViewFilter::load(file);
    }

    void expectLoads(const String& file) const
    {
        EXPECT_EQ(stateOf(*saved), stateOf(*load(file))) << file;
    }

    size_t fileCount() const
    {
        std::vector<String> files;
        glob(folder, files);
        return files.size();
    }

    const String folder = tempfile();
    Ptr<Algorithm> saved;
};

TEST_P(Svmcv_Files, replace_the_old_one_in_the_format_of_their_extension)
{
    const char* const starts[][2] = {{"a.yml", "%YAML"}, {"b.XML", "<?xml"},   {"c.json", "{"},
                                     {"d", "%YAML"},     {"e.xml.gz", "\x1F"}, {"f.gz", "\x1F"}};
    for (const auto& start : starts)
    {
        const String file = path(start[0]);
        fill(file, std::string(100000, 'x'));
        saved->save(file);
        EXPECT_EQ(0u, contentsOf(file).find(start[1])) << file;
        expectLoads(file);
        EXPECT_TRUE(FileStorage(file, FileStorage::READ)[saved->getDefaultName()].isMap());
    }
    EXPECT_EQ(6u, fileCount());
}

TEST_P(Svmcv_Files, take_any_name_literally)
{
    fill(path("notes"), "mine");
    std::vector<String> names = {"a b%s&", "vue \xC3\xA9\xE6\x99\xAF"};
#ifndef _WIN32
    names.insert(names.end(), {"notes?1", "notes?base64", "two\nlines", String(247, 'n')});
#endif
    for (const String& name : names)
        for (const char* extension : EXTENSIONS)
        {
            saved->save(path(name + extension));
            expectLoads(path(name + extension));
        }
    expectRefusal([&] { saved->save(path(String("notes\0.yml", 10))); }, {"NUL"});
    EXPECT_EQ("mine", contentsOf(path("notes")));
    EXPECT_EQ(names.size() * 6 + 1, fileCount());
#ifdef _WIN32
    for (const String extension : EXTENSIONS)
    {
        const std::wstring file = std::wstring(folder.begin(), folder.end()) +
                                  L"/vue \u00E9\u666F" +
                                  std::wstring(extension.begin(), extension.end());
        EXPECT_EQ(0, _wremove(file.c_str()));
    }
#endif
}

TEST_P(Svmcv_Files, that_cannot_be_written_are_named)
{
    for (const String& file : {path("absent/a.yml"), path("absent/a.yml.gz"), folder, String()})
        expectRefusal([&] { saved->save(file); }, {"cannot save \"" + file + "\": "});
    EXPECT_EQ(0u, fileCount());
}

TEST_P(Svmcv_Files, that_cannot_be_loaded_are_named_with_the_cause)
{
    const String file = path("a.yml");
    expectRefusal([&] { load(file); }, {file, "No such file"});
    expectRefusal([&] { load(folder); }, {folder, "folder"});
    const String name = saved->getDefaultName();
    const String causes[][2] = {
        {"", "empty"},
        {"\xEF\xBB\xBF \r\n", "empty"},
        {String("\xFF\xFE%\0Y\0", 6), "UTF-16"},
        {"%YAML:1.0\n---\na: [ 1, 2 }\nb: 3\n", "line 3: "},
        {"%YAML:1.0\n---\nwidth: 640\n", "width"},
        {"%YAML:1.0\n---\nsvmcv_Other:\n  a: 1\n", "svmcv_Other"},
        {"%YAML:1.0\n---\n" + name + ":\n  a: 1\n", GetParam() == "views" ? "version" : "method"}};
    for (const auto& cause : causes)
    {
        fill(file, cause[0]);
        expectRefusal([&] { load(file); }, {cause[1], file});
    }
}

TEST_P(Svmcv_Files, load_as_editors_leave_them)
{
    for (const char* extension : {".yml", ".xml", ".json"})
    {
        const String file = path(String("a") + extension);
        saved->save(file);
        const std::string text = contentsOf(file);
        std::string windows = "\xEF\xBB\xBF";
        for (const char letter : text)
            windows += letter == '\n' ? "\r\n" : std::string(1, letter);
        for (const std::string& edited :
             {windows, "\n" + text + "\n", text.substr(0, text.size() - 1)})
        {
            fill(file, edited);
            expectLoads(file);
        }
    }
    fill(path("a.yml"), "# Mine\n\n# \xC3\xA9\n" + contentsOf(path("a.yml")));
    expectLoads(path("a.yml"));
}

TEST_P(Svmcv_Files, that_are_cut_anywhere_say_so_or_have_lost_nothing)
{
    for (const char* extension : EXTENSIONS)
    {
        const String file = path(String("a") + extension);
        saved->save(file);
        const std::string whole = contentsOf(file);
        // Every cut near the ends, and a sample of the lists of numbers between them.
        const size_t end = 400;
        for (size_t size = 1; size < whole.size();
             size += size < end || size + end > whole.size() ? 1 : 13)
        {
            SCOPED_TRACE(cv::format("%s, %d bytes", extension, static_cast<int>(size)));
            std::remove(file.c_str()); // Some file systems wait for the disk when overwriting.
            fill(file, whole.substr(0, size));
            try
            {
                expectLoads(file);
                EXPECT_LE(whole.size() - size, 8u); // The last line break, or gzip's trailer.
            }
            catch (const cv::Exception& error)
            {
                EXPECT_NE(String::npos, error.err.find("cut short")) << error.err;
                EXPECT_NE(String::npos, error.err.find(file)) << error.err;
            }
        }
    }
}

#ifndef _WIN32

TEST_P(Svmcv_Files, stay_as_they_were_on_a_full_disk)
{
    rlimit usual = {};
    ASSERT_EQ(0, getrlimit(RLIMIT_FSIZE, &usual));
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    for (const char* extension : EXTENSIONS)
    {
        const String file = path(String("a") + extension);
        saved->save(file);
        const size_t size = contentsOf(file).size();
        for (const size_t room : {size_t(0), size / 2, size - 1})
        {
            fill(file, "old");
            const rlimit full = {room, usual.rlim_max};
            ASSERT_EQ(0, setrlimit(RLIMIT_FSIZE, &full));
            expectRefusal([&] { saved->save(file); }, {file});
            expectRefusal([&] { saved->save(path(String("new") + extension)); }, {"new"});
            ASSERT_EQ(0, setrlimit(RLIMIT_FSIZE, &usual));
            EXPECT_EQ("old", contentsOf(file));
        }
    }
    std::signal(SIGXFSZ, handler);
    EXPECT_EQ(6u, fileCount());
}

unsigned permissionsOf(const String& file)
{
    struct stat status = {};
    return stat(file.c_str(), &status) == 0 ? status.st_mode & 0777 : 0;
}

TEST_P(Svmcv_Files, keep_their_permissions)
{
    const String file = path("a.yml");
    const mode_t usual = umask(027);
    saved->save(file);
    EXPECT_EQ(0640u, permissionsOf(file));
    chmod(file.c_str(), 0664);
    saved->save(file);
    umask(usual);
    EXPECT_EQ(0664u, permissionsOf(file));

    fill(file, "old");
    chmod(file.c_str(), 0444);
    if (access(file.c_str(), W_OK) == 0) // Root may write anything.
        return;
    expectRefusal([&] { saved->save(file); }, {file, "denied"});
    EXPECT_EQ("old", contentsOf(file));
}

TEST_P(Svmcv_Files, are_written_through_symbolic_links)
{
    ASSERT_EQ(0, symlink("target.yml", path("near.yml").c_str()));
    ASSERT_EQ(0, symlink(path("near.yml").c_str(), path("far.yml").c_str()));
    for (int pass = 0; pass < 2; ++pass) // The target is new, and then old.
    {
        saved->save(path("far.yml"));
        expectLoads(path("target.yml"));
        fill(path("target.yml"), "old");
        EXPECT_EQ("old", contentsOf(path("far.yml")));
    }
    ASSERT_EQ(0, symlink("loop.yml", path("loop.yml").c_str()));
    expectRefusal([&] { saved->save(path("loop.yml")); }, {"symbolic link"});
    for (const char* link : {"far.yml", "near.yml", "loop.yml"})
        EXPECT_EQ(0, unlink(path(link).c_str()));
}

TEST_P(Svmcv_Files, that_are_pipes_are_written_in_place)
{
    const String pipe = path("pipe.yml");
    ASSERT_EQ(0, mkfifo(pipe.c_str(), 0600));
    const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
    ASSERT_GE(reader, 0);
    saved->save(pipe);
    saved->save(path("a.yml"));
    const std::string expected = contentsOf(path("a.yml"));
    std::string received(expected.size(), 0);
    EXPECT_GT(read(reader, &received[0], received.size()), 0);
    close(reader);
    EXPECT_EQ(expected, received);
}

#endif
#ifdef __linux__

const char* const FILE_ACL = "system.posix_acl_access";
const unsigned OTHER_USER = 4321, OTHER_GROUP = 8765;

//! The ACL in Linux's layout that lets the owner and OTHER_USER read and write, and no one else.
std::string sharedWithOneUser()
{
    const unsigned version = 2, owner = 1, user = 2, group = 4, mask = 16, others = 32;
    const unsigned readWrite = 6 << 16, noId = ~0u;
    std::string bytes;
    for (const unsigned word : {version, owner | readWrite, noId, user | readWrite, OTHER_USER,
                                group, noId, mask | readWrite, noId, others, noId})
        for (int bit = 0; bit < 32; bit += 8)
            bytes += static_cast<char>(word >> bit);
    return bytes;
}

std::string aclOf(const String& file)
{
    char bytes[256];
    const ssize_t size = getxattr(file.c_str(), FILE_ACL, bytes, sizeof(bytes));
    return std::string(bytes, std::max<ssize_t>(size, 0));
}

TEST_P(Svmcv_Files, keep_their_acl_so_that_its_mask_is_no_right_of_the_group)
{
    const String file = path("a.yml");
    const std::string acl = sharedWithOneUser();
    fill(file, "old");
    if (setxattr(file.c_str(), FILE_ACL, acl.data(), acl.size(), 0) != 0)
        throw SkipTestException("The file system has no ACLs");
    saved->save(file);
    expectLoads(file);
    EXPECT_EQ(acl, aclOf(file));
    EXPECT_EQ(0660u, permissionsOf(file));
}

TEST_P(Svmcv_Files, take_the_default_acl_of_their_folder_only_when_new)
{
    const String file = path("a.yml");
    const std::string acl = sharedWithOneUser();
    fill(file, "old");
    chmod(file.c_str(), 0640);
    if (setxattr(folder.c_str(), "system.posix_acl_default", acl.data(), acl.size(), 0) != 0)
        throw SkipTestException("The file system has no ACLs");
    saved->save(file);
    EXPECT_EQ("", aclOf(file));
    EXPECT_EQ(0640u, permissionsOf(file));
    saved->save(path("new.yml"));
    EXPECT_EQ(acl, aclOf(path("new.yml")));
}

TEST_P(Svmcv_Files, become_private_if_they_cannot_keep_their_group)
{
    // Everyone may read it but its group, to which its owner does not belong.
    const String file = path("a.yml");
    fill(file, "old");
    chmod(file.c_str(), 0604);
    chmod(folder.c_str(), 0777);
    if (chown(file.c_str(), OTHER_USER, OTHER_GROUP) != 0 || seteuid(OTHER_USER) != 0)
        throw SkipTestException("Only root can act as another user");
    EXPECT_NO_THROW(saved->save(file));
    ASSERT_EQ(0, seteuid(getuid()));
    expectLoads(file);
    EXPECT_EQ(0600u, permissionsOf(file));
}

#endif

INSTANTIATE_TEST_CASE_P(Saved, Svmcv_Files, testing::Values("views", "filter"));

} // namespace
} // namespace opencv_test
