// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_FILTER_HPP
#define OPENCV_SVMCV_FILTER_HPP

#include "opencv2/svmcv/feature_index.hpp"
#include "opencv2/svmcv/views.hpp"

#include <vector>

namespace cv {
namespace svmcv {

//! @addtogroup svmcv
//! @{

//! How the views are learnt.
enum Method
{
    METHOD_SHEETS = 0, //!< Two views for each smooth piece of the scene. Extends METHOD_GLOBAL.
    METHOD_GLOBAL = 1, //!< Two views for all matches, as in @cite LiCorrespondenceView
    /** The two-view geometry of a rigid 3-D scene, and its inliers: a fundamental matrix or a
    pose. What image registration calls a rigid transform is METHOD_EUCLIDEAN. */
    METHOD_RIGID = 2,
    METHOD_HOMOGRAPHY = 5, //!< One homography and its inliers, as from cv::findHomography.
    METHOD_AFFINE = 6,     //!< One affine map and its inliers, as from cv::estimateAffine2D.
    METHOD_SIMILARITY = 7, //!< One similarity and its inliers, as from cv::estimateAffinePartial2D.
    METHOD_EUCLIDEAN = 9,  //!< One 2-D rigid transform (rotation and translation) and its inliers.
    METHOD_TRANSLATION = 10 //!< One translation and its inliers.
};

//! Limits on the number of matches in one call.
enum Limits
{
    MIN_MATCHES = 5,       //!< Fewer give empty views, except under the matrix methods.
    MAX_MATCHES = 20000000 //!< More are refused with cv::Exception.
};

/** @brief Removes wrong matches, and returns the views that the right ones follow.

The arguments are those of cv::findHomography, in its order.
@param srcPoints N points of image 1: N x 2, or N x 1 or 1 x N with two channels, or a vector of
points, of any depth. N x 3 is divided by its third column if that is constant (0, a board's Z, is
ignored) or the rows are unit rays in front of the camera, and else throws. Rows that are not finite
are rejected.
@param dstPoints Their matches in image 2.
@param method A #Method.
@param threshold The largest residual of a kept match in pixels, or 0 to follow the noise.
@param mask N x 1 CV_8U: 1 for a kept match, else 0.
@return Never null. The views are empty() if the images do not match.
*/
CV_EXPORTS_W Ptr<CorrespondenceViews>
findCorrespondenceViews(InputArray srcPoints, InputArray dstPoints, int method = METHOD_SHEETS,
                        double threshold = 0, OutputArray mask = noArray());

/** @brief Finds the pose of camera 2 relative to camera 1: #METHOD_RIGID with known cameras.

The arguments are those of cv::findEssentialMat for two cameras, in its order, without `method` and
`prob`. Read the answer with CorrespondenceViews::getRotation() and
CorrespondenceViews::getTranslation().
@note The cameras are pinhole cameras. The four coefficients of cv::fisheye would be misread as
(k1, k2, p1, p2), with no error. Undistort such points with cv::fisheye::undistortPoints first.
@param srcPoints N points of image 1, as for findCorrespondenceViews.
@param dstPoints Their matches in image 2.
@param cameraMatrix1 The 3 x 3 matrix of camera 1.
@param distCoeffs1 Its 4, 5, 8, 12 or 14 distortion coefficients, or none.
@param cameraMatrix2 The 3 x 3 matrix of camera 2.
@param distCoeffs2 Its distortion coefficients, or none.
@param threshold The largest residual of a kept match in pixels, or 0 to follow the noise.
@param mask N x 1 CV_8U: 1 for a kept match, else 0.
*/
CV_EXPORTS_W Ptr<CorrespondenceViews>
findRelativePose(InputArray srcPoints, InputArray dstPoints, InputArray cameraMatrix1,
                 InputArray distCoeffs1, InputArray cameraMatrix2, InputArray distCoeffs2,
                 double threshold = 0, OutputArray mask = noArray());

/** @brief Finds the views of two images: it detects, matches, learns and aligns.

It tries ChannelFeatures first. If the pixels do not confirm their matches, it goes on to ignore the
sign of the contrast, as images from different sensors need, and to simulate steep angles. For a
threshold or cameras, use CorrespondenceViewFilter::matchImages().
@param image1 Grey or colour, of 8 or 16 bits or float. Pixels that are not finite are not used.
@param image2 Likewise, of any size.
@param method A #Method.
@param mask1 One channel of the size of image 1, or none. Where it is 0, pixels are not used.
@param mask2 The same for image 2.
@return Never null. The views are empty() unless the pixels confirm them.
CorrespondenceViews::getPoints() has their matches, in the images' own pixels.
*/
CV_EXPORTS_W Ptr<CorrespondenceViews> matchImages(InputArray image1, InputArray image2,
                                                  int method = METHOD_SHEETS,
                                                  InputArray mask1 = noArray(),
                                                  InputArray mask2 = noArray());

/** @brief The settings of findCorrespondenceViews, and its forms for keypoints and descriptors.

An instance holds settings only. Its const calls are safe from any number of threads.
*/
class CV_EXPORTS_W CorrespondenceViewFilter : public Algorithm
{
public:
    /** @brief Creates a filter.
    @param method See setMethod().
    @param threshold See setThreshold().
    */
    CV_WRAP static Ptr<CorrespondenceViewFilter> create(int method = METHOD_SHEETS,
                                                        double threshold = 0);

    /** @brief Loads the settings that save() wrote. Throws with the file's name and the cause.
    @param filename A YAML, XML or JSON file.
    */
    CV_WRAP static Ptr<CorrespondenceViewFilter> load(const String& filename);

    /** @brief Filters pairs of points, as findCorrespondenceViews does.
    @param srcPoints N points of image 1.
    @param dstPoints Their matches in image 2.
    @param mask N x 1 CV_8U: 1 for a kept match, else 0.
    */
    CV_WRAP virtual Ptr<CorrespondenceViews> filter(InputArray srcPoints, InputArray dstPoints,
                                                    OutputArray mask) const = 0;

    /** @brief Filters matches of keypoints, whose angles and distances help where they are sound.

    A smaller DMatch::distance must mean a better match. The geometric methods also heed the sizes.
    @param keypoints1 The keypoints of image 1, which DMatch::queryIdx counts.
    @param keypoints2 The keypoints of image 2, which DMatch::trainIdx counts.
    @param matches The putative matches. They need no ratio test.
    @param inliers The kept matches, unchanged and in input order.
    */
    CV_WRAP virtual Ptr<CorrespondenceViews>
    filterMatches(const std::vector<KeyPoint>& keypoints1, const std::vector<KeyPoint>& keypoints2,
                  const std::vector<DMatch>& matches,
                  CV_OUT std::vector<DMatch>& inliers) const = 0;

    /** @brief Filters the result of DescriptorMatcher::knnMatch.

    It keeps at most one match per row and sheet, and may prefer a later neighbour that agrees with
    the views. The views have a label for every entry, row after row.
    @param keypoints1 The keypoints of image 1, which DMatch::queryIdx counts.
    @param keypoints2 The keypoints of image 2, which DMatch::trainIdx counts.
    @param matches Rows of any length, best first.
    @param inliers The kept matches, unchanged and in input order.
    */
    CV_WRAP virtual Ptr<CorrespondenceViews>
    filterKnnMatches(const std::vector<KeyPoint>& keypoints1,
                     const std::vector<KeyPoint>& keypoints2,
                     const std::vector<std::vector<DMatch>>& matches,
                     CV_OUT std::vector<DMatch>& inliers) const = 0;

    /** @brief Matches descriptors under the guidance of the views, faster than an exact search.

    It compares all descriptors by short codes, and learns the views from the nearest. Then it
    compares each keypoint with those near its predicted place or on its epipolar line. Features
    that are not finite are left out.
    @param keypoints1 The keypoints of image 1, at most MAX_MATCHES / 2.
    @param descriptors1 A row for each: CV_32F (L2 distance), or CV_8U, whose statistics decide
    between L2 and Hamming distance.
    @param keypoints2 The keypoints of image 2, at most MAX_MATCHES / 2.
    @param descriptors2 A row for each, of the same type and width.
    @param matches The matches found, by DMatch::queryIdx, with their descriptor distances.
    Within a sheet they are one to one, and they obey a fundamental matrix or that of a matrix
    method. The views have a label for each.
    */
    CV_WRAP virtual Ptr<CorrespondenceViews> match(const std::vector<KeyPoint>& keypoints1,
                                                   InputArray descriptors1,
                                                   const std::vector<KeyPoint>& keypoints2,
                                                   InputArray descriptors2,
                                                   CV_OUT std::vector<DMatch>& matches) const = 0;

    /** @brief Matches the features of two images that were prepared once, for many pairs.
    @param index1 The features of image 1.
    @param index2 The features of image 2, with descriptors of the same kind and width.
    @param matches As from the form for keypoints and descriptors.
    */
    CV_WRAP virtual Ptr<CorrespondenceViews> match(const Ptr<FeatureIndex>& index1,
                                                   const Ptr<FeatureIndex>& index2,
                                                   CV_OUT std::vector<DMatch>& matches) const = 0;

    /** @brief Moves the kept matches to sub-pixel accuracy on the images, and learns again.

    It also tracks further corners where matches are sparse. The input of the new views is the kept
    matches in order, then the corners: see CorrespondenceViews::getPoints(). A match whose patches
    disagree is dropped only if most others agree. Where patches cannot be aligned, the matches stay
    as they were.
    @param image1 Grey or colour, of 8 or 16 bits or float. Pixels that are not finite are not used,
    and nor is a fill value far from all others, such as -9999.
    @param image2 Likewise.
    @param views Views of these two images, from any call.
    @param mask1 One channel of the size of image 1, or none. Where it is 0, pixels are not used.
    @param mask2 The same for image 2.
    */
    CV_WRAP virtual Ptr<CorrespondenceViews> align(InputArray image1, InputArray image2,
                                                   const Ptr<CorrespondenceViews>& views,
                                                   InputArray mask1 = noArray(),
                                                   InputArray mask2 = noArray()) const = 0;

    /** @brief Sets how the views are learnt.
    @param method A #Method. Choose METHOD_RIGID for a camera pose, and METHOD_EUCLIDEAN for a
    rigid registration of two images.
    */
    CV_WRAP virtual void setMethod(int method) = 0;
    /** @see setMethod */
    CV_WRAP virtual int getMethod() const = 0;

    /** @brief Sets a hard bound on the residual of a kept match.

    A residual is the distance from the prediction of the nearer view. With a fundamental matrix
    it is the Sampson error, and with a homography the error in image 2. Set it when your use
    demands an accuracy.
    @param threshold In pixels, finite and not negative. 0 follows the noise of each sheet.
    */
    CV_WRAP virtual void setThreshold(double threshold) = 0;
    /** @see setThreshold */
    CV_WRAP virtual double getThreshold() const = 0;

    /** @brief Sets how many of the strongest sheets are kept.
    @param maxSheets Not negative. 0 keeps all, and 1 the dominant motion.
    */
    CV_WRAP virtual void setMaxSheets(int maxSheets) = 0;
    /** @see setMaxSheets */
    CV_WRAP virtual int getMaxSheets() const = 0;

    /** @brief Sets the two cameras, in OpenCV's pinhole model. Empty matrices mean unknown.

    With them #METHOD_RIGID gives a pose, and the matrix methods undistort the points.
    @note The four coefficients of cv::fisheye would be misread as (k1, k2, p1, p2), with no error.
    Undistort such points with cv::fisheye::undistortPoints first.
    @param cameraMatrix1 The 3 x 3 matrix of camera 1.
    @param distCoeffs1 Its 4, 5, 8, 12 or 14 distortion coefficients, or none.
    @param cameraMatrix2 The 3 x 3 matrix of camera 2.
    @param distCoeffs2 Its distortion coefficients, or none.
    */
    CV_WRAP virtual void setCameras(InputArray cameraMatrix1, InputArray distCoeffs1,
                                    InputArray cameraMatrix2, InputArray distCoeffs2) = 0;

    /** @brief Finds the views of two images as svmcv::matchImages does, with these settings.
    @param image1 Grey or colour, of 8 or 16 bits or float.
    @param image2 Likewise, of any size.
    @param mask1 One channel of the size of image 1, or none. Where it is 0, pixels are not used.
    @param mask2 The same for image 2.
    */
    CV_WRAP virtual Ptr<CorrespondenceViews> matchImages(InputArray image1, InputArray image2,
                                                         InputArray mask1 = noArray(),
                                                         InputArray mask2 = noArray()) const = 0;
};

//! @}

} // namespace svmcv
} // namespace cv

#endif
