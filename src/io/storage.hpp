// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The file format of the views and of a filter's settings, which doc/format.md describes.

#ifndef OPENCV_SVMCV_STORAGE_HPP
#define OPENCV_SVMCV_STORAGE_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

void writeModel(FileStorage& storage, const Model& model);

//! Throws if the node is cut, inconsistent or of a newer format. It allocates only for numbers that
//! are there, never for a count that the file claims.
Model readModel(const FileNode& node);

void writeSettings(FileStorage& storage, const Settings& settings);
Settings readSettings(const FileNode& node);

//! Replaces the file whole, or throws and leaves it as it was. On Windows a name is UTF-8.
void saveAlgorithm(const Algorithm& algorithm, const String& filename);

//! Throws with the file's name and the cause.
void loadAlgorithm(const String& filename, Algorithm& algorithm);

} // namespace svmcv
} // namespace cv

#endif
