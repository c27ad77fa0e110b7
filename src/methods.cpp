// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "precomp.hpp"

#include "methods.hpp"

#include "geometry/method_rigid.hpp"
#include "sheets/method_global.hpp"
#include "sheets/method_sheets.hpp"

namespace cv {
namespace svmcv {

Model learnModel(const Matches& matches, const Settings& settings)
{
    Model model =
        makeModel(matches, settings.method == METHOD_GLOBAL  ? learnGlobal(matches, settings)
                           : settings.method == METHOD_RIGID ? learnRigid(matches, settings)
                                                             : learnSheets(matches, settings));
    model.thresholdGiven = settings.threshold > 0 || settings.method == METHOD_GLOBAL;
    return model;
}

} // namespace svmcv
} // namespace cv
