// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "precomp.hpp"

#include "files.hpp"

#include <fstream>

namespace cv {
namespace svmcv {
namespace {

//! OpenCV's XML parser crashes on a file that ends after the sign of an attribute.
void checkXmlHeader(const String& filename)
{
    char start[16] = {};
    std::ifstream(filename, std::ios::binary).read(start, sizeof(start) - 1);
    if (std::strcmp(start, "<?xml version=") == 0)
        CV_Error_(Error::StsParseError,
                  ("\"%s\" is cut short; expected saved views", filename.c_str()));
}

FileStorage openStorage(const String& filename, int mode)
{
    FileStorage storage(filename, mode);
    if (!storage.isOpened())
        CV_Error_(Error::StsError,
                  ("filename is \"%s\"; expected a file that can be %s", filename.c_str(),
                   mode == FileStorage::READ ? "read" : "written"));
    return storage;
}

} // namespace

void saveAlgorithm(const Algorithm& algorithm, const String& filename)
{
    FileStorage storage = openStorage(filename, FileStorage::WRITE);
    storage << algorithm.getDefaultName() << "{";
    algorithm.write(storage);
    storage << "}";
}

void loadAlgorithm(const String& filename, Algorithm& algorithm)
{
    checkXmlHeader(filename);
    algorithm.read(openStorage(filename, FileStorage::READ).getFirstTopLevelNode());
}

} // namespace svmcv
} // namespace cv
