// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Settles the claims that the pieces of a model make on the features.

#ifndef OPENCV_SVMCV_PAIRING_HPP
#define OPENCV_SVMCV_PAIRING_HPP

#include "guided_search.hpp"

namespace cv {
namespace svmcv {

struct Pairing
{
    //! By source, and then by sheet. Within a sheet they are one to one, and two sheets share a
    //! feature only if one of them is a copy.
    std::vector<Link> links;

    bool hasCopies = false; //!< image 2 shows something of image 1 more than once
};

//! Adds guided links to the blind ones that the model kept. The other blind ones have NO_PIECE.
Pairing pairFeatures(const FeaturePair& features, const GuidedSearch& guided, const Model& model,
                     const std::vector<Link>& blind);

} // namespace svmcv
} // namespace cv

#endif
