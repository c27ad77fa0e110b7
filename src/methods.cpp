// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "precomp.hpp"

#include "methods.hpp"

#include "base/without_ipp.hpp"
#include "geometry/method_matrix.hpp"
#include "geometry/method_rigid.hpp"
#include "geometry/scattered_matches.hpp"
#include "sheets/method_global.hpp"
#include "sheets/method_sheets.hpp"

namespace cv {
namespace svmcv {
namespace {

Verdict runMethod(const Matches& matches, const Settings& settings)
{
    switch (settings.method)
    {
    case METHOD_SHEETS:
        return withScatteredMatches(matches, settings, learnSheets(matches, settings, true));
    case METHOD_GLOBAL:
        return learnGlobal(matches, settings);
    case METHOD_RIGID:
        return learnRigid(matches, settings);
    default:
        return learnMatrix(matches, settings);
    }
}

} // namespace

Model learnModel(const Matches& matches, const Settings& settings)
{
    const WithoutIpp guard;
    Model model = makeModel(matches, runMethod(matches, settings));
    model.method = settings.method;
    model.thresholdGiven = settings.threshold > 0 || settings.method == METHOD_GLOBAL;
    return model;
}

} // namespace svmcv
} // namespace cv
