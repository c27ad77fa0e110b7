// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_VIEWS_HPP
#define OPENCV_SVMCV_VIEWS_HPP

#include "opencv2/core.hpp"

namespace cv {
namespace svmcv {

//! @addtogroup svmcv
//! @{

/** @brief What the matches determine of the geometry of the two cameras.

The mask holds the inliers of the matrix that is returned. Under GEOMETRY_PLANAR and
GEOMETRY_ROTATION it therefore leaves out right matches that do not follow the homography.
*/
enum Geometry
{
    //! The method seeks no geometry, or none fits.
    GEOMETRY_NONE = 0,
    //! A fundamental matrix, and with cameras the pose.
    GEOMETRY_GENERAL = 1,
    /** A homography, and with cameras the likelier pose. It means too little parallax for a
    fundamental matrix: the scene may be flat or distant, or the camera may have hardly moved, as
    between the frames of a video. */
    GEOMETRY_PLANAR = 2,
    //! A rotation and its homography, with no translation. Needs cameras.
    GEOMETRY_ROTATION = 3
};

//! What CorrespondenceViews::refine() makes.
enum Refinement
{
    REFINE_SHEETS = 0,  //!< A continuous map for each sheet.
    REFINE_SEAMLESS = 1 //!< One smooth map without folds, from the sheets that fit together.
};

/** @brief What was learnt from the matches of two images: its sheets and their views.

Only read() and clear() change an instance, so any number of threads may query one. empty() tells
that the images do not match. Points come in the layouts of findCorrespondenceViews.
*/
class CV_EXPORTS_W CorrespondenceViews : public Algorithm
{
public:
    /** @brief Creates empty views, for read() to fill. */
    CV_WRAP static Ptr<CorrespondenceViews> create();

    /** @brief Loads the views that save() wrote. Throws if the file is cut, inconsistent or newer.
    @param filename A YAML, XML or JSON file.
    */
    CV_WRAP static Ptr<CorrespondenceViews> load(const String& filename);

    /** @brief Returns the number of sheets: surfaces, objects, or copies of an object. */
    CV_WRAP virtual int getNumSheets() const = 0;

    /** @brief Returns the sheet of each input match.
    @param labels N x 1 CV_32S: 0 for a rejected match, else its sheet from 1, strongest first.
    */
    CV_WRAP virtual void getLabels(OutputArray labels) const = 0;

    /** @brief Returns the kept matches, in input order.
    @param points1 K x 1 CV_64FC2: their points in image 1.
    @param points2 K x 1 CV_64FC2: their points in image 2.
    */
    CV_WRAP virtual void getPoints(OutputArray points1, OutputArray points2) const = 0;

    /** @brief Returns one sheet alone, in which it has label 1.
    @param label From 1 to getNumSheets().
    */
    CV_WRAP virtual Ptr<CorrespondenceViews> getSheet(int label) const = 0;

    /** @brief Returns -log10 of how many sheets as good as the strongest chance would give.

    A value of 6 means one in a million. It is 0 for empty views, for the fewest matches that
    determine a matrix, and for METHOD_GLOBAL, which tests nothing. Saved files hold the natural
    logarithm instead, for each piece of a sheet.
    */
    CV_WRAP virtual double getSignificance() const = 0;

    /** @brief Returns the threshold that was used, in pixels. No kept residual is above it. */
    CV_WRAP virtual double getThreshold() const = 0;

    /** @brief Returns the convex hull of the kept matches in image 1.
    @param polygon K x 1 CV_32FC2, oriented as by cv::convexHull. Empty for empty views.
    */
    CV_WRAP virtual void getOutline(OutputArray polygon) const = 0;

    /** @brief Measures each match's distance from the prediction of the nearest view.

    If there is a fundamental matrix, it measures the Sampson error instead, and if there is a
    homography, the error in image 2.
    @param srcPoints Points of image 1.
    @param dstPoints Their matches in image 2.
    @param residuals N x 1 CV_32F, in pixels. FLT_MAX for a match that is not finite, and for every
    match if the views are empty.
    */
    CV_WRAP virtual void computeResiduals(InputArray srcPoints, InputArray dstPoints,
                                          OutputArray residuals) const = 0;

    /** @brief Maps points from image 1 to image 2.

    Where sheets meet, a point follows the sheet whose matches surround it. Where they lie over
    one another, as copies of a template do, it follows the strongest: use getSheet() for the
    others. Empty views leave every point where it is.
    @param points Points of image 1.
    @param mapped N x 1, always finite. CV_64FC2 for CV_64F points, else CV_32FC2. A vector keeps
    its own type. A point that is not finite gives (0, 0), and is not valid.
    @param valid N x 1 CV_8U: 1, or 0 where there is no evidence and the view only extrapolates.
    */
    CV_WRAP virtual void transform(InputArray points, OutputArray mapped,
                                   OutputArray valid = noArray()) const = 0;

    /** @brief Returns the views from image 2 to image 1. */
    CV_WRAP virtual Ptr<CorrespondenceViews> inverse() const = 0;

    /** @brief Returns finer views of the same matches, for sub-pixel registration.

    The labels stay. The threshold rises if a kept match is now further from its views.
    @param mode A #Refinement. Choose #REFINE_SEAMLESS for stitching.
    */
    CV_WRAP virtual Ptr<CorrespondenceViews> refine(int mode = REFINE_SHEETS) const = 0;

    /** @brief Builds the map with which cv::remap pulls image 2 into the frame of image 1.
    @param size The size of image 1: from 1 to 2^30 pixels.
    @param map CV_32FC2, with map(p) = transform(p) to within 0.05 pixels.
    @param valid CV_8U: 1, or 0 where there is no evidence and the view only extrapolates.
    */
    CV_WRAP virtual void buildMap(Size size, OutputArray map,
                                  OutputArray valid = noArray()) const = 0;

    /** @brief Builds the map of any part of the plane of image 1, such as a panorama's canvas.
    @param area From 1 to 2^30 pixels.
    @param map CV_32FC2 of the area's size, with map(p) = transform(area.tl() + p).
    @param valid CV_8U: 1, or 0 where there is no evidence and the view only extrapolates.
    */
    CV_WRAP virtual void buildMap(Rect area, OutputArray map,
                                  OutputArray valid = noArray()) const = 0;

    /** @brief Returns the #Geometry that the matches determine.

    A matrix that they do not determine is empty. With lens distortion, matrices refer to
    undistorted pixels, and all else to the caller's.
    */
    CV_WRAP virtual int getGeometry() const = 0;

    /** @brief Returns the homography of #GEOMETRY_PLANAR and #GEOMETRY_ROTATION.

    It is 3 x 3 CV_64F, scaled as by cv::findHomography. Its last row is 0 0 1 if it is affine.
    */
    CV_WRAP virtual Mat getHomography() const = 0;

    /** @brief Returns the fundamental matrix of METHOD_RIGID, as cv::findFundamentalMat does.

    It is 3 x 3 CV_64F of rank 2. It is empty for the other methods, and where the matches show
    too little parallax to determine it. getGeometry() then tells what the mask holds.
    */
    CV_WRAP virtual Mat getFundamentalMat() const = 0;

    /** @brief Returns [t]x R, 3 x 3 CV_64F, where there is a translation. Needs cameras. */
    CV_WRAP virtual Mat getEssentialMat() const = 0;

    /** @brief Returns R of x2 = R x1 + t, 3 x 3 CV_64F, as cv::recoverPose does. Needs cameras. */
    CV_WRAP virtual Mat getRotation() const = 0;

    /** @brief Returns t of x2 = R x1 + t, 3 x 1 CV_64F of unit length. Needs cameras. */
    CV_WRAP virtual Mat getTranslation() const = 0;

    /** @brief Returns every pose that fits, the likeliest first. A plane may leave two.
    @param rotations Each as from getRotation().
    @param translations Each as from getTranslation(), or zero under #GEOMETRY_ROTATION.
    */
    CV_WRAP virtual void getPoses(OutputArrayOfArrays rotations,
                                  OutputArrayOfArrays translations) const = 0;

    /** @brief Returns the covariance of the pose, 6 x 6 CV_64F in squared radians. Needs cameras.

    Its first three rows are those of w in R = exp(w) R_true, and the others those of t. The block
    of t has rank 2, since t is a unit vector. Under #GEOMETRY_ROTATION that block's diagonal is
    infinite. A second pose that fits as well adds its distance from the first. The result is empty
    without a pose, and for views that svmcv 0.2 or earlier saved.
    */
    CV_WRAP virtual Mat getPoseCovariance() const = 0;

    /** @brief Predicts how far transform() is from the truth.

    Each call first examines the kept matches, so pass all points at once.
    @param points Points of image 1.
    @param deviations N x 1 CV_32F: the expected root mean square error, in pixels of image 2. It is
    infinite for a point that is not finite, for empty views, and for views that svmcv 0.2 or
    earlier saved.
    */
    CV_WRAP virtual void computeDeviations(InputArray points, OutputArray deviations) const = 0;

    /** @brief Tells whether CorrespondenceViewFilter::align confirmed these views on the pixels. */
    CV_WRAP virtual bool isAligned() const = 0;
};

//! @}

} // namespace svmcv
} // namespace cv

#endif
