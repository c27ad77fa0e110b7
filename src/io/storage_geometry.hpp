// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The cameras and the two-view geometry in a file.

#ifndef OPENCV_SVMCV_STORAGE_GEOMETRY_HPP
#define OPENCV_SVMCV_STORAGE_GEOMETRY_HPP

#include "../base/two_view_geometry.hpp"
#include "storage_section.hpp"

namespace cv {
namespace svmcv {

//! Writes nothing for unknown cameras.
void writeCameras(FileStorage& storage, const Cameras& cameras);
Cameras readCameras(const Section& root);

//! The oldest format version whose readers measure the right residuals with this geometry.
int versionFor(const TwoViewGeometry& geometry);

void writeGeometry(FileStorage& storage, const TwoViewGeometry& geometry);
TwoViewGeometry readGeometry(const Section& root);

} // namespace svmcv
} // namespace cv

#endif
