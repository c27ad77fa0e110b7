// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_STORAGE_SECTION_HPP
#define OPENCV_SVMCV_STORAGE_SECTION_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

//! In a storage that was opened with FileStorage::BASE64, OpenCV refuses an empty vector.
template <typename T>
void writeList(FileStorage& storage, const char* name, const std::vector<T>& values)
{
    if (values.empty())
        storage << name << "[:"
                << "]";
    else
        storage << name << values;
}

//! A map of the file, which knows its path for the messages.
class Section
{
public:
    Section(const FileNode& node, String path) : node_(node), path_(std::move(path))
    {
        if (!node.isMap())
            CV_Error_(Error::StsParseError,
                      ("%s is missing or malformed; expected a map", path_.c_str()));
    }

    FileNode operator[](const char* name) const { return node_[name]; }
    Section section(const char* name) const { return Section(node_[name], path_ + "." + name); }

    void expect(bool sound, const char* name, const String& expected) const
    {
        if (!sound)
            CV_Error_(Error::StsParseError, ("%s.%s is missing or malformed; expected %s",
                                             path_.c_str(), name, expected.c_str()));
    }

    //! XML reads a list of one as a number and an empty one as nothing, so all three are lists
    //! here.
    template <typename T>
    std::vector<T> list(const char* name, int count, T low = std::numeric_limits<T>::lowest(),
                        T high = std::numeric_limits<T>::max()) const
    {
        const FileNode node = node_[name];
        const bool whole = std::numeric_limits<T>::is_integer;
        std::vector<T> values;
        bool sound = !node.isMap() && node.size() == static_cast<size_t>(count);
        FileNodeIterator entry = node.begin();
        for (int i = 0; sound && i < count; ++i, ++entry)
        {
            const FileNode number = *entry;
            const double value = number.real();
            sound = (number.isInt() || (!whole && number.isReal())) &&
                    std::abs(value) <= std::numeric_limits<T>::max() &&
                    static_cast<T>(value) >= low && static_cast<T>(value) <= high;
            values.push_back(sound ? static_cast<T>(value) : T());
        }
        if (!sound)
            expect(false, name,
                   format("%d %s number(s) from %.9g to %.9g", count, whole ? "whole" : "finite",
                          static_cast<double>(low), static_cast<double>(high)));
        return values;
    }

    template <typename T>
    T number(const char* name, T low, T high = std::numeric_limits<T>::max()) const
    {
        return list(name, 1, low, high)[0];
    }

private:
    FileNode node_;
    String path_;
};

} // namespace svmcv
} // namespace cv

#endif
