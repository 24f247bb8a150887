#!/bin/sh
# Builds the driver and writes the instances. Needs: apt-get install sat4j default-jdk-headless
set -e
cd "$(dirname "$0")"
javac -cp /usr/share/java/org.ow2.sat4j.core.jar -d classes Driver.java Squares.java
java -cp classes Squares train 0 40 30
java -cp classes Squares test 1000 40 30
