// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "precomp.hpp"

#include "filter.hpp"

#include "alignment/aligner.hpp"
#include "base/parallel.hpp"
#include "features.hpp"
#include "geometry/methods.hpp"
#include "images/image_matcher.hpp"
#include "io/arguments.hpp"
#include "io/storage.hpp"
#include "matching/matcher.hpp"
#include "sheets/method_sheets.hpp"
#include "views.hpp"

namespace cv {
namespace svmcv {
namespace {

Verdict runMethod(const Matches& matches, const Settings& settings)
{
    switch (settings.method)
    {
    case METHOD_SHEETS:
        return learnDefault(matches, settings);
    case METHOD_GLOBAL:
        return learnGlobal(matches, settings);
    case METHOD_RIGID:
        return learnRigid(matches, settings);
    default:
        return learnMatrix(matches, settings);
    }
}

Model learnModel(const Matches& matches, const Settings& settings)
{
    const WithoutIpp guard;
    Model model = makeModel(matches, runMethod(matches, settings));
    model.method = settings.method;
    model.thresholdGiven = settings.threshold > 0 || settings.method == METHOD_GLOBAL;
    return model;
}

void writeMask(const Model& model, OutputArray mask)
{
    if (!mask.needed())
        return;
    Mat flags = Mat::zeros(model.inputSize, 1, mask.fixedType() ? mask.type() : CV_8U);
    forEachRun(model.kept.size(), [&](const Range& run) {
        uchar* flag = flags.data;
        std::for_each(model.keptRow.begin() + run.start, model.keptRow.begin() + run.end,
                      [flag](int row) { flag[row] = 1; });
    });
    flags.copyTo(mask);
}

//! `inliers` may be the list itself.
void writeInliers(const Model& model, const std::vector<DMatch>& list, std::vector<DMatch>& inliers)
{
    std::vector<DMatch> kept;
    kept.reserve(model.keptRow.size());
    for (const int row : model.keptRow)
        kept.push_back(list[row]);
    inliers.swap(kept);
}

class Filter CV_FINAL : public PreciseFilter
{
public:
    Filter(int method, double threshold)
    {
        settings_.method = method;
        settings_.threshold = threshold;
        checkSettings(settings_);
    }

    Ptr<CorrespondenceViews> filter(InputArray srcPoints, InputArray dstPoints,
                                    OutputArray mask) const CV_OVERRIDE
    {
        checkType(mask, "mask", CV_8U, CV_8S);
        Model model = learnModel(readMatches(srcPoints, dstPoints), settings_);
        writeMask(model, mask);
        return makeViews(std::move(model));
    }

    Ptr<CorrespondenceViews> filterList(const KeypointList& keypoints1,
                                        const KeypointList& keypoints2,
                                        const std::vector<DMatch>& matches,
                                        std::vector<DMatch>& inliers) const CV_OVERRIDE
    {
        Model model = learnModel(readMatches(keypoints1, keypoints2, matches), settings_);
        writeInliers(model, matches, inliers);
        return makeViews(std::move(model));
    }

    Ptr<CorrespondenceViews> filterRows(const KeypointList& keypoints1,
                                        const KeypointList& keypoints2,
                                        const std::vector<std::vector<DMatch>>& matches,
                                        std::vector<DMatch>& inliers) const CV_OVERRIDE
    {
        std::vector<DMatch> entries;
        Model model = learnModel(readMatches(keypoints1, keypoints2, matches, entries), settings_);
        writeInliers(model, entries, inliers);
        return makeViews(std::move(model));
    }

    Ptr<CorrespondenceViews> matchLists(const KeypointList& keypoints1, InputArray descriptors1,
                                        const KeypointList& keypoints2, InputArray descriptors2,
                                        std::vector<DMatch>& matches) const CV_OVERRIDE
    {
        const FeatureSet first = makeFeatureSet(keypoints1, descriptors1, 0, "1");
        const FeatureSet second = makeFeatureSet(keypoints2, descriptors2, 0, "2");
        return makeViews(matchFeatures(first, second, settings_, learnModel, matches));
    }

    Ptr<CorrespondenceViews> filterMatches(const std::vector<KeyPoint>& keypoints1,
                                           const std::vector<KeyPoint>& keypoints2,
                                           const std::vector<DMatch>& matches,
                                           std::vector<DMatch>& inliers) const CV_OVERRIDE
    {
        return filterList(KeypointList(keypoints1), KeypointList(keypoints2), matches, inliers);
    }

    Ptr<CorrespondenceViews> filterKnnMatches(const std::vector<KeyPoint>& keypoints1,
                                              const std::vector<KeyPoint>& keypoints2,
                                              const std::vector<std::vector<DMatch>>& matches,
                                              std::vector<DMatch>& inliers) const CV_OVERRIDE
    {
        return filterRows(KeypointList(keypoints1), KeypointList(keypoints2), matches, inliers);
    }

    Ptr<CorrespondenceViews> match(const std::vector<KeyPoint>& keypoints1, InputArray descriptors1,
                                   const std::vector<KeyPoint>& keypoints2, InputArray descriptors2,
                                   std::vector<DMatch>& matches) const CV_OVERRIDE
    {
        return matchLists(KeypointList(keypoints1), descriptors1, KeypointList(keypoints2),
                          descriptors2, matches);
    }

    Ptr<CorrespondenceViews> match(const Ptr<FeatureIndex>& index1, const Ptr<FeatureIndex>& index2,
                                   std::vector<DMatch>& matches) const CV_OVERRIDE
    {
        const FeatureSet& first = featuresOf(index1.get(), "index1");
        const FeatureSet& second = featuresOf(index2.get(), "index2");
        return makeViews(matchFeatures(first, second, settings_, learnModel, matches));
    }

    Ptr<CorrespondenceViews> align(InputArray image1, InputArray image2,
                                   const Ptr<CorrespondenceViews>& views, InputArray mask1,
                                   InputArray mask2) const CV_OVERRIDE
    {
        return makeViews(alignModel(image1, image2, modelOf(views, "views"), settings_, learnModel,
                                    mask1, mask2));
    }

    Ptr<CorrespondenceViews> matchImages(InputArray image1, InputArray image2, InputArray mask1,
                                         InputArray mask2) const CV_OVERRIDE
    {
        const Mat pixels1 = readImage(image1, "image1"), pixels2 = readImage(image2, "image2");
        const Mat used1 = readMask(mask1, pixels1, "mask1"),
                  used2 = readMask(mask2, pixels2, "mask2");
        return makeViews(
            matchPyramids(Pyramid(pixels1, used1), Pyramid(pixels2, used2), settings_, learnModel));
    }

    void setCameras(InputArray cameraMatrix1, InputArray distCoeffs1, InputArray cameraMatrix2,
                    InputArray distCoeffs2) CV_OVERRIDE
    {
        settings_.cameras = readCameras(cameraMatrix1, distCoeffs1, cameraMatrix2, distCoeffs2);
    }

    void setMethod(int method) CV_OVERRIDE { change(&Settings::method, method); }
    int getMethod() const CV_OVERRIDE { return settings_.method; }
    void setThreshold(double threshold) CV_OVERRIDE { change(&Settings::threshold, threshold); }
    double getThreshold() const CV_OVERRIDE { return settings_.threshold; }
    void setMaxSheets(int maxSheets) CV_OVERRIDE { change(&Settings::maxSheets, maxSheets); }
    int getMaxSheets() const CV_OVERRIDE { return settings_.maxSheets; }

    String getDefaultName() const CV_OVERRIDE { return "svmcv_CorrespondenceViewFilter"; }
    void write(FileStorage& storage) const CV_OVERRIDE { writeSettings(storage, settings_); }
    void read(const FileNode& node) CV_OVERRIDE { settings_ = readSettings(node); }
    void save(const String& filename) const CV_OVERRIDE { saveAlgorithm(*this, filename); }

private:
    //! A refused value changes nothing.
    template <typename T>
    void change(T Settings::*setting, T value)
    {
        Settings settings = settings_;
        settings.*setting = value;
        checkSettings(settings);
        settings_ = settings;
    }

    Settings settings_;
};

} // namespace

Ptr<CorrespondenceViewFilter> CorrespondenceViewFilter::create(int method, double threshold)
{
    return makePtr<Filter>(method, threshold);
}

Ptr<CorrespondenceViewFilter> CorrespondenceViewFilter::load(const String& filename)
{
    Ptr<CorrespondenceViewFilter> filter = create();
    loadAlgorithm(filename, *filter);
    return filter;
}

Ptr<CorrespondenceViews> findRelativePose(InputArray srcPoints, InputArray dstPoints,
                                          InputArray cameraMatrix1, InputArray distCoeffs1,
                                          InputArray cameraMatrix2, InputArray distCoeffs2,
                                          double threshold, OutputArray mask)
{
    if (cameraMatrix1.empty())
        CV_Error(Error::StsBadArg, "cameraMatrix1 is empty; expected 3 x 3. For unknown cameras, "
                                   "call findCorrespondenceViews with METHOD_RIGID");
    Filter filter(METHOD_RIGID, threshold);
    filter.setCameras(cameraMatrix1, distCoeffs1, cameraMatrix2, distCoeffs2);
    return filter.filter(srcPoints, dstPoints, mask);
}

Ptr<CorrespondenceViews> findCorrespondenceViews(InputArray srcPoints, InputArray dstPoints,
                                                 int method, double threshold, OutputArray mask)
{
    return Filter(method, threshold).filter(srcPoints, dstPoints, mask);
}

Ptr<CorrespondenceViews> matchImages(InputArray image1, InputArray image2, int method,
                                     InputArray mask1, InputArray mask2)
{
    return Filter(method, 0).matchImages(image1, image2, mask1, mask2);
}

} // namespace svmcv
} // namespace cv
