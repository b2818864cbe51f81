# Writes data sets of R's mlbench (Debian's r-cran-mlbench; by Friedrich Leisch and Evgenia
# Dimitriadou, mostly from the UCI repository) into the current folder, and prints fit.py's arguments.
library(mlbench)
targets <- c(Glass = "Type", Sonar = "Class", Vehicle = "Class", Vowel = "Class", Soybean = "Class",
             PimaIndiansDiabetes = "diabetes", BostonHousing = "medv", Servo = "Class", Zoo = "type",
             HouseVotes84 = "Class", Ozone = "V4", Satellite = "classes", LetterRecognition = "lettr")
data(list = names(targets))
Glass$Type <- paste0("t", Glass$Type)               # fit.py takes numbers for a regression
Vowel$Class <- paste0("v", as.integer(Vowel$Class)) # its labels differ only in case
for (name in names(targets)) write.csv(get(name), paste0(name, ".csv"), row.names = FALSE)
cat(paste0(names(targets), ".csv:", targets), "\n")
