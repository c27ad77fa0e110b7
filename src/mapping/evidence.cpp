// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "evidence.hpp"

#include "../base/tolerance.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A match is a member up to this many of the view's radii, which covers its drift.
const float MEMBER_RADII = 2;

void keepAgreeing(const View& view, Pairs& members, Errors& errors)
{
    errors.measure(view, members.span());
    const float limit2 = square(MEMBER_RADII) * squaredRadius(view.tolerance, 0);
    std::vector<int> agreeing;
    for (int i = 0; i < members.size(); ++i)
        if (errors.error2[i] <= limit2)
            agreeing.push_back(i);
    members.gather(members.span(), agreeing.data(), static_cast<int>(agreeing.size()));
}

} // namespace

std::vector<Pairs> membersOfPieces(const Model& model)
{
    std::vector<std::vector<int>> indices(model.pieces.size());
    for (int k = 0; k < model.kept.size(); ++k)
        indices[model.keptPiece[k]].push_back(k);
    std::vector<Pairs> members(indices.size());
    Errors errors;
    for (size_t p = 0; p < indices.size(); ++p)
    {
        members[p].gather(model.kept.span(), indices[p].data(),
                          static_cast<int>(indices[p].size()));
        if (model.geometry.kind == GEOMETRY_GENERAL)
            keepAgreeing(model.pieces[p].forward, members[p], errors);
    }
    return members;
}

} // namespace svmcv
} // namespace cv
