// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Reads and replaces files in one piece. On Windows a name is UTF-8, or else in the ANSI code page.
// Errors throw cv::Exception with the cause alone: the caller knows what to call the file.

#ifndef OPENCV_SVMCV_WHOLE_FILE_HPP
#define OPENCV_SVMCV_WHOLE_FILE_HPP

#include "../precomp.hpp"

#include <string>

namespace cv {
namespace svmcv {

std::string readWholeFile(const String& filename);

//! Writes a new file beside the named one and renames it, so that a failure or a crash leaves the
//! old one as it was. Symbolic links are followed, and devices and pipes are written in place.
void replaceWholeFile(const String& filename, const std::string& bytes);

//! A new private file in the system's temporary folder, which lives as long as this object.
class ScratchFile
{
public:
    ScratchFile(const char* suffix, const std::string& bytes);
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;
    ~ScratchFile();

    const String name;
};

} // namespace svmcv
} // namespace cv

#endif
