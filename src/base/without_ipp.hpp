// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_WITHOUT_IPP_HPP
#define OPENCV_SVMCV_WITHOUT_IPP_HPP

#include "../precomp.hpp"

namespace cv {
namespace svmcv {

//! Turns Intel IPP off for this thread and scope. Its set-up costs far more than the work in
//! tiny matrices: in a virtual machine it tripled the time of a whole call.
class WithoutIpp
{
public:
    WithoutIpp() : wasOn_(ipp::useIPP()) { ipp::setUseIPP(false); }
    ~WithoutIpp() { ipp::setUseIPP(wasOn_); }

private:
    bool wasOn_;
};

} // namespace svmcv
} // namespace cv

#endif
