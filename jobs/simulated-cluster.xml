<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 64 nodes of 16 cores on one non-blocking 100 Gb/s switch, like a small InfiniBand cluster.
     A message between nodes crosses two links and takes 1.5 us; one within a node takes 0.4 us.
     A speed of 1Gf stands for one core of the machine that runs the simulation. -->
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-63" speed="1Gf" core="16"
           bw="12.5GBps" lat="0.75us" sharing_policy="SPLITDUPLEX"
           loopback_bw="10GBps" loopback_lat="0.4us"/>
</platform>
