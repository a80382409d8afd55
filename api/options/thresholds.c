#include "api/options/thresholds.h"

#define OWNER struct thresholds
static const struct field threshold_fields[] = {
    {KEY(tolerance, INTEGER), FROM(0, 255), DEFAULT(1),
     .help = "Levels by which a pixel of a picture may differ without being an outlier"},
    {KEY(max_outliers, INTEGER), FROM(0, INT_MAX), .otherwise = "0.03% of the pixels",
     .help = "Outliers that a picture may have"},
    {KEY(max_spot, INTEGER), FROM(0, INT_MAX), .otherwise = "8",
     .help = "Outliers of a picture that may touch, by a side or a corner"},
    {KEY(max_rmse, NUMBER), FROM(0, 255), .help = "The largest RMSE of a picture, in levels"},
    {KEY(max_flip_mean, NUMBER), FROM(0, 1), .help = "The largest mean FLIP error of a picture"},
    {KEY(depth_tolerance, INTEGER), FROM(0, 65535), DEFAULT(1),
     .help = "Millimetres by which a pixel of a depth image may differ without being wrong"},
    {KEY(max_wrong_pixels, INTEGER), FROM(0, INT_MAX), DEFAULT(0),
     .help = "Wrong pixels that a depth or label image may have"},
};
const struct schema thresholds_schema = SCHEMA("Thresholds", threshold_fields);
#undef OWNER

#define OWNER struct comparing
static const struct field comparing_fields[] = {
    {KEY(thresholds, MEMBERS), .schema = &thresholds_schema},
    {KEY(numbers, CHOICE), CHOICES("depth", "label"),
     .otherwise = "depth if both files have \"depth\" in their names, else label",
     .help = "What 16-bit grey images hold. Labels must be equal"},
};
const struct schema comparing_schema = SCHEMA("Comparing", comparing_fields);
