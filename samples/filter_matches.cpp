// Matches features of one's own, removes the wrong matches, and draws the result.

#include "common.hpp"

#include <fstream>
#include <map>

using namespace cv;

namespace {

int methodOf(const std::string& name)
{
    const std::map<std::string, int> methods = {
        {"sheets", svmcv::METHOD_SHEETS},       {"global", svmcv::METHOD_GLOBAL},
        {"rigid", svmcv::METHOD_RIGID},         {"homography", svmcv::METHOD_HOMOGRAPHY},
        {"affine", svmcv::METHOD_AFFINE},       {"similarity", svmcv::METHOD_SIMILARITY},
        {"euclidean", svmcv::METHOD_EUCLIDEAN}, {"translation", svmcv::METHOD_TRANSLATION}};
    if (methods.count(name) == 0)
        throw std::runtime_error("--method must be sheets, global, rigid, homography, affine, "
                                 "similarity, euclidean or translation, not '" +
                                 name + "'");
    return methods.at(name);
}

// RootSIFT (Arandjelovic and Zisserman 2012) matches better than SIFT, at no cost.
void toRootSift(Mat& descriptors)
{
    for (int i = 0; i < descriptors.rows; i++)
    {
        Mat row = descriptors.row(i);
        normalize(row, row, 1, 0, NORM_L1);
        sqrt(row, row);
    }
}

struct Features
{
    std::vector<KeyPoint> keypoints;
    Mat descriptors;
};

Features detect(const sample::Call& call, const sample::Photo& photo)
{
    const std::string name = call.option<std::string>("detector");
    const int count = call.option<int>("features");
    if (name != "sift" && name != "orb" && name != "channels")
        throw std::runtime_error("--detector must be sift, orb or channels, not '" + name + "'");
    if (count < 1)
        throw std::runtime_error("--features must be 1 or more");
    Ptr<Feature2D> detector = svmcv::ChannelFeatures::create(count);
    if (name == "sift")
        detector = SIFT::create(count);
    else if (name == "orb")
        detector = ORB::create(count);
    Features features;
    detector->detectAndCompute(photo.image, noArray(), features.keypoints, features.descriptors);
    if (name == "sift")
        toRootSift(features.descriptors);
    return features;
}

struct LabelledMatch
{
    Point2f from, to;
    int label;
};

struct Line
{
    Point2f from, to;
    Scalar color;
};

Mat drawPanel(const sample::Call& call, const Mat& second, const std::string& title,
              const std::vector<Line>& lines)
{
    const int shown = call.option<int>("show");
    if (shown < 0)
        throw std::runtime_error("--show must be 0 or more");
    Mat panel = 0.7 * sample::sideBySide(call.first.image, second); // so lines stand out
    const int stroke = cvCeil(sample::zoomOf(panel));
    const Point2f offset(static_cast<float>(call.first.image.cols), 0);
    const std::vector<Line> drawn = sample::spread(lines, shown);
    for (const Line& match : drawn)
    {
        line(panel, match.from, match.to + offset, match.color, stroke, LINE_AA);
        for (const Point2f& end : {match.from, match.to + offset})
            circle(panel, end, 2 * stroke + 1, match.color, FILLED, LINE_AA);
    }
    return sample::withTitle(
        panel, format("%s: %zu (%zu shown)", title.c_str(), lines.size(), drawn.size()));
}

//! The second image, in which the frame of the first is drawn where the homography puts it.
Mat withFrame(const sample::Call& call, const Mat& H)
{
    Mat image = call.second.image.clone(), inside;
    if (H.empty())
        return image;
    warpPerspective(Mat1b(call.first.image.size(), 255), inside, H, image.size(), INTER_NEAREST);
    std::vector<std::vector<Point>> frames;
    findContours(inside, frames, RETR_EXTERNAL, CHAIN_APPROX_SIMPLE);
    polylines(image, frames, true, Scalar::all(255), cvCeil(6 * sample::zoomOf(image)), LINE_AA);
    return image;
}

Mat drawResult(const sample::Call& call, const std::vector<LabelledMatch>& matches, const Mat& H)
{
    const Scalar yellow(0, 220, 255), red(60, 60, 255);
    std::vector<Line> putative, kept, rejected;
    for (const LabelledMatch& match : matches)
    {
        putative.push_back({match.from, match.to, yellow});
        if (match.label > 0)
            kept.push_back({match.from, match.to, sample::sheetColor(match.label)});
        else
            rejected.push_back({match.from, match.to, red});
    }
    const std::vector<Mat> panels = {drawPanel(call, call.second.image, "Putative", putative),
                                     drawPanel(call, withFrame(call, H), "Kept", kept),
                                     drawPanel(call, call.second.image, "Rejected", rejected)};
    Mat picture;
    vconcat(panels, picture);
    return picture;
}

void writeCsv(const std::string& path, const std::vector<LabelledMatch>& matches)
{
    std::ofstream file(path);
    file << "x1,y1,x2,y2,sheet\n";
    for (const LabelledMatch& match : matches)
        if (match.label > 0)
            file << format("%.3f,%.3f,%.3f,%.3f,%d\n", match.from.x, match.from.y, match.to.x,
                           match.to.y, match.label);
    if (!file.flush())
        throw std::runtime_error("cannot write " + path);
    std::cout << "Wrote " << path << "\n";
}

int filterMatches(const sample::Call& call)
{
    const std::string picture = call.output("picture"), csv = call.output("csv");
    const int method = methodOf(call.option<std::string>("method"));
    const double threshold = call.option<double>("threshold");

    TickMeter detecting, matching, filtering;
    detecting.start();
    const Features first = detect(call, call.first), second = detect(call, call.second);
    const std::vector<KeyPoint>&keypoints1 = first.keypoints, &keypoints2 = second.keypoints;
    detecting.stop();

    matching.start();
    const int distance = call.option<std::string>("detector") == "orb" ? NORM_HAMMING : NORM_L2;
    std::vector<DMatch> matches;
    if (!keypoints2.empty())
        BFMatcher(distance).match(first.descriptors, second.descriptors, matches);
    matching.stop();

    filtering.start();
    //! [filter]
    const auto filter = svmcv::CorrespondenceViewFilter::create(method, threshold);
    std::vector<DMatch> inliers;
    const auto views = filter->filterMatches(keypoints1, keypoints2, matches, inliers);
    //! [filter]
    filtering.stop();

    //! [labels]
    std::vector<int> labels; // for each match: 0 if rejected, else its sheet
    views->getLabels(labels);
    //! [labels]
    std::vector<LabelledMatch> labelled;
    for (size_t i = 0; i < matches.size(); i++)
        labelled.push_back(
            {keypoints1[matches[i].queryIdx].pt, keypoints2[matches[i].trainIdx].pt, labels[i]});

    std::cout << format("Detected %8.2f ms  %zu and %zu keypoints\n", detecting.getTimeMilli(),
                        keypoints1.size(), keypoints2.size())
              << format("Matched  %8.2f ms  %zu putative matches\n", matching.getTimeMilli(),
                        matches.size())
              << format("Filtered %8.2f ms  %zu kept, %zu rejected; sheets: %d\n",
                        filtering.getTimeMilli(), inliers.size(), matches.size() - inliers.size(),
                        views->getNumSheets());
    sample::printMatrix("Homography", views->getHomography());
    sample::printMatrix("Fundamental matrix", views->getFundamentalMat());
    sample::writeImage(picture, drawResult(call, labelled, views->getHomography()));
    if (!csv.empty())
        writeCsv(csv, labelled);
    return views->empty() ? sample::noMatch() : sample::DONE;
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(argc, argv,
                       {"Matches two images, and draws the putative, kept and rejected matches.",
                        "graf1.png", "graf3.png",
                        "{detector | sift | sift (as RootSIFT), orb or channels}"
                        "{features | 4000 | the most keypoints in an image}"
                        "{method | sheets | sheets, global (the paper's), rigid, homography, "
                        "affine, similarity, euclidean or translation}"
                        "{threshold | 0 | the largest residual in pixels; 0 follows the noise}"
                        "{show | 50 | how many matches of each kind to draw}"
                        "{picture | svmcv_matches.jpg | the picture to write}"
                        "{csv | | a file to write the kept matches to}"},
                       filterMatches);
}
