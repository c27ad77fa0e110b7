// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "aligner.hpp"

namespace cv {
namespace svmcv {

Model alignModel(InputArray, InputArray, const Model&, const Settings&, Learner)
{
    CV_Error(Error::StsNotImplemented, "align is not built yet");
}

} // namespace svmcv
} // namespace cv
