<?xml version="1.0" encoding="UTF-8"?>
<document format="XmlXCAF" xmlns="http://www.opencascade.org/OCAF/XML" xmlns:xcaf="http://www.opencascade.org/OCAF/XML/XCAF" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://www.opencascade.org/OCAF/XML">
 <info date="2026-12-25" schemav="0" DocVersion="12" objnb="102">
  <iitem>Copyright: Open Cascade, 2001-2002</iitem>
  <iitem>REFERENCE_COUNTER: 0</iitem>
  <iitem>MODIFICATION_COUNTER: 1</iitem>
 </info>
 <comments/>
 <label tag="0">
  <TDataStd_TreeNode id="1" treeid="efd212eb-6dfd-11d4-b9c8-0060b0ee281b" children="2 "/>
  <xcaf:LengthUnit id="3" value="0.001">mm</xcaf:LengthUnit>
  <label tag="1">
   <XCAFDoc_DocumentTool id="4"/>
   <TDataStd_TreeNode id="2" treeid="efd212eb-6dfd-11d4-b9c8-0060b0ee281b"/>
   <label tag="1">
    <TDataStd_Name id="5" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Shapes</TDataStd_Name>
    <XCAFDoc_ShapeTool id="6"/>
    <TDF_TagSource id="7">4</TDF_TagSource>
    <label tag="1">
     <TNaming_NamedShape id="8" evolution="primitive" version="1">
      <olds/>
      <news>
       <shape tshape="+63" index="1"/>
      </news>
     </TNaming_NamedShape>
     <TDataStd_Name id="9" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">cover10932</TDataStd_Name>
     <TDataStd_UAttribute id="10" guid="5b896b00-3adf-11d4-b9b7-0060b0ee281b"/>
     <TDF_TagSource id="11">3</TDF_TagSource>
     <label tag="1">
      <xcaf:Location id="12">
       <location locId="1"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="13" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="14" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">plate71589</TDataStd_Name>
     </label>
     <label tag="2">
      <xcaf:Location id="15">
       <location locId="7"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="16" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="17" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">motor99607</TDataStd_Name>
     </label>
     <label tag="3">
      <xcaf:Location id="18">
       <location locId="8"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="19" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="20" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">motor37212</TDataStd_Name>
     </label>
    </label>
    <label tag="2">
     <TNaming_NamedShape id="21" evolution="primitive" version="1">
      <olds/>
      <news>
       <shape tshape="+62" index="1"/>
      </news>
     </TNaming_NamedShape>
     <TDataStd_Name id="22" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">shaft56837</TDataStd_Name>
     <TDataStd_UAttribute id="23" guid="5b896b00-3adf-11d4-b9b7-0060b0ee281b"/>
     <TDF_TagSource id="24">5</TDF_TagSource>
     <TDataStd_TreeNode id="25" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b" children="13 19 "/>
     <label tag="1">
      <xcaf:Location id="26">
       <location locId="2"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="27" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="28" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">gear40036</TDataStd_Name>
     </label>
     <label tag="2">
      <xcaf:Location id="29">
       <location locId="3"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="30" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="31" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">clip39943</TDataStd_Name>
      <TDataStd_TreeNode id="32" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
     <label tag="3">
      <xcaf:Location id="33">
       <location locId="4"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="34" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="35" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">shaft33511</TDataStd_Name>
      <TDataStd_TreeNode id="36" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
     <label tag="4">
      <xcaf:Location id="37">
       <location locId="5"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="38" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="39" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">clip38929</TDataStd_Name>
     </label>
     <label tag="5">
      <xcaf:Location id="40">
       <location locId="6"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="41" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="42" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">pin42912</TDataStd_Name>
      <TDataStd_TreeNode id="43" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
    </label>
    <label tag="3">
     <TNaming_NamedShape id="44" evolution="primitive" version="1">
      <olds/>
      <news>
       <shape tshape="+48" index="1"/>
      </news>
     </TNaming_NamedShape>
     <TDataStd_Name id="45" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">clip94414</TDataStd_Name>
     <TDF_TagSource id="46">3</TDF_TagSource>
     <TDataStd_TreeNode id="47" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b" children="27 38 16 "/>
     <label tag="1">
      <TNaming_NamedShape id="48" evolution="primitive">
       <olds/>
       <news>
        <shape tshape="-10" index="1"/>
       </news>
      </TNaming_NamedShape>
      <TDataStd_TreeNode id="49" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
     <label tag="2">
      <TNaming_NamedShape id="50" evolution="primitive">
       <olds/>
       <news>
        <shape tshape="+20" index="1"/>
       </news>
      </TNaming_NamedShape>
      <TDataStd_TreeNode id="51" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
     <label tag="3">
      <TNaming_NamedShape id="52" evolution="primitive">
       <olds/>
       <news>
        <shape tshape="+34" index="1"/>
       </news>
      </TNaming_NamedShape>
      <TDataStd_TreeNode id="53" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
    </label>
    <label tag="4">
     <TNaming_NamedShape id="54" evolution="primitive" version="1">
      <olds/>
      <news>
       <shape tshape="+61" index="1"/>
      </news>
     </TNaming_NamedShape>
     <TDataStd_Name id="55" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">motor50159</TDataStd_Name>
     <TDF_TagSource id="56">2</TDF_TagSource>
     <TDataStd_TreeNode id="57" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b" children="30 34 41 "/>
     <label tag="1">
      <TNaming_NamedShape id="58" evolution="primitive">
       <olds/>
       <news>
        <shape tshape="-59" index="1"/>
       </news>
      </TNaming_NamedShape>
      <TDataStd_TreeNode id="59" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
     <label tag="2">
      <TNaming_NamedShape id="60" evolution="primitive">
       <olds/>
       <news>
        <shape tshape="+55" index="1"/>
       </news>
      </TNaming_NamedShape>
      <TDataStd_TreeNode id="61" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
    </label>
   </label>
   <label tag="2">
    <TDataStd_Name id="62" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Colors</TDataStd_Name>
    <XCAFDoc_ColorTool id="63"/>
   </label>
   <label tag="3">
    <TDataStd_Name id="64" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Layers</TDataStd_Name>
    <XCAFDoc_LayerTool id="65"/>
   </label>
   <label tag="4">
    <TDataStd_Name id="66" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">D&amp;GTs</TDataStd_Name>
    <XCAFDoc_DimTolTool id="67"/>
   </label>
   <label tag="5">
    <TDataStd_Name id="68" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Materials</TDataStd_Name>
    <XCAFDoc_MaterialTool id="69"/>
   </label>
   <label tag="7">
    <TDataStd_Name id="70" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Views</TDataStd_Name>
    <XCAFDoc_ViewTool id="71"/>
   </label>
   <label tag="8">
    <TDataStd_Name id="72" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Clipping Planes</TDataStd_Name>
    <XCAFDoc_ClippingPlaneTool id="73"/>
   </label>
   <label tag="9">
    <TDataStd_Name id="74" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Notes</TDataStd_Name>
    <XCAFDoc_NotesTool id="75"/>
   </label>
   <label tag="10">
    <TDataStd_Name id="76" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">VisMaterials</TDataStd_Name>
    <xcaf:VisMaterialTool id="77"/>
    <TDF_TagSource id="78">8</TDF_TagSource>
    <label tag="1">
     <xcaf:VisMaterial id="79" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.851268 0.792448 0.286611 0.901043" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="80" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="81" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="49 "/>
    </label>
    <label tag="2">
     <xcaf:VisMaterial id="82" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.486097 0.745764 0.742539 1" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="83" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="84" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="51 "/>
    </label>
    <label tag="3">
     <xcaf:VisMaterial id="85" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.667579 0.147544 0.660668 0.847434" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="86" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="87" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="53 "/>
    </label>
    <label tag="4">
     <xcaf:VisMaterial id="88" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.0324868 0.968303 0.607182 0.188119" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="89" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="90" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="59 "/>
    </label>
    <label tag="5">
     <xcaf:VisMaterial id="91" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.109039 0.904021 0.337165 0.608397" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="92" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="93" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="61 "/>
    </label>
    <label tag="6">
     <xcaf:VisMaterial id="94" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.955458 0.547774 0.174547 0.371325" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="95" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="96" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="32 "/>
    </label>
    <label tag="7">
     <xcaf:VisMaterial id="97" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.596313 0.911361 0.287607 0.371245" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="98" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="99" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="36 "/>
    </label>
    <label tag="8">
     <xcaf:VisMaterial id="100" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.597423 0.914085 0.290425 0.371245" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="101" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="102" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="43 "/>
    </label>
   </label>
  </label>
 </label>
 <shapes>
CASCADE Topology V3, (c) Open Cascade
Locations 8
1
0.789925186038325 -0.387334043939222 -0.47538462203568 24.5401929496757 
-0.549152080520297 -0.101883104732806 -0.829488894096982 -44.7924600134365 
0.272855626518031 0.916292623224531 -0.293185326545788 -55.4152539622819 
1
0.377576914158958 0.869335074875274 -0.318892147105885 -55.1321590121135 
0.798406102679163 -0.480079772623816 -0.363415887272605 -96.5106163065554 
-0.469023847047108 -0.117387987073069 -0.8753494681509 -12.5965145715953 
1
-0.741743688953259 -0.347934868311249 -0.573373898351892 34.7078738018189 
-0.662428640219846 0.246345141795304 0.707461919632666 -65.1928353469171 
-0.104902795551392 0.904574705885084 -0.413206975931454 -9.33692261853807 
1
0.64413346410658 -0.704805138105711 -0.297223481101085 30.3634463193678 
-0.0210056072397478 0.372126199881047 -0.927944424966593 30.7611372911431 
0.764624643130567 0.60396341665856 0.224894078302591 26.6370137723423 
1
-0.469652598713554 0.756158595729206 -0.45568696999853 17.9121077959499 
0.50834926900754 -0.190380629078325 -0.839842983402994 87.6698798962351 
-0.721808462974151 -0.626082577761573 -0.294979912201353 -12.2260461607583 
1
              1               0               0               0 
              0               1               0               0 
              0               0               1               0 
1
0.481543497536942 -0.654939871946278 -0.58238271275415 55.1246565691137 
0.796902100569786 0.603774720987915 -0.0200780577603625 -84.7306492721778 
0.364777880479823 -0.454433548971638 0.812666750569807 -13.4963269051615 
1
-0.145310584887063 -0.188250174167844 0.971311847886947 95.3510856002166 
0.610885524286885 0.75517765575588 0.237751097713115 86.6649171462853 
-0.778269689848266 0.627908098508715 0.00526399949209305 27.0329050499616 
Curve2ds 36
1 0 0 1 0 
1 0 0 1 0 
1 14.954346412973905 0 0 -1 
1 0 0 0 1 
1 0 -13.887917959908876 1 0 
1 0 0 1 0 
1 0 0 0 -1 
1 0 0 0 1 
1 0 0 1 0 
1 0 8.5410059445536781 1 0 
1 14.954346412973905 0 0 -1 
1 8.5410059445536781 0 0 1 
1 0 -13.887917959908876 1 0 
1 0 8.5410059445536781 1 0 
1 0 0 0 -1 
1 8.5410059445536781 0 0 1 
1 0 0 0 1 
1 0 0 1 0 
1 14.954346412973905 0 0 1 
1 0 0 1 0 
1 0 0 0 1 
1 0 13.887917959908876 1 0 
1 14.954346412973905 0 0 1 
1 0 13.887917959908876 1 0 
1 0 14.954346412973905 1 0 
2 0 0 1 0 -0 1 13.887917959908876
1 6.2831853071795862 -0 0 1 
1 0 -0 0 1 
1 0 0 1 0 
2 0 0 1 0 -0 1 13.887917959908876
1 0 2.9255635175981931 1 0 
2 0 0 1 0 -0 1 9.987154547866794
1 6.2831853071795862 -0 0 1 
1 0 -0 0 1 
1 0 0 1 0 
2 0 0 1 0 -0 1 9.987154547866794
Curves 18
1 0 0 0 0 0 1 
1 0 0 14.954346412973905 -0 1 0 
1 0 13.887917959908876 0 0 0 1 
1 0 0 0 -0 1 0 
1 8.5410059445536781 0 0 0 0 1 
1 8.5410059445536781 0 14.954346412973905 -0 1 0 
1 8.5410059445536781 13.887917959908876 0 0 0 1 
1 8.5410059445536781 0 0 -0 1 0 
1 0 0 0 1 0 -0 
1 0 0 14.954346412973905 1 0 -0 
1 0 13.887917959908876 0 1 0 -0 
1 0 13.887917959908876 14.954346412973905 1 0 -0 
2 36.316841864371426 0 14.954346412973905 0 0 1 1 0 -0 -0 1 0 13.887917959908876
1 50.204759824280302 -3.4015588552846898e-15 0 0 0 1 
2 36.316841864371426 0 0 0 0 1 1 0 -0 -0 1 0 13.887917959908876
2 2.1727605252488851 0 2.9255635175981931 0 0 1 1 0 -0 -0 1 0 9.987154547866794
1 12.159915073115679 -2.4461473699270002e-15 0 0 0 1 
2 2.1727605252488851 0 0 0 0 1 1 0 -0 -0 1 0 9.987154547866794
Polygon3D 0
PolygonOnTriangulations 0
Surfaces 12
1 0 0 0 1 0 -0 0 0 1 0 -1 0 
1 0 0 0 -0 1 0 0 0 1 1 0 -0 
1 0 0 14.954346412973905 0 0 1 1 0 -0 -0 1 0 
1 0 13.887917959908876 0 -0 1 0 0 0 1 1 0 -0 
1 0 0 0 0 0 1 1 0 -0 -0 1 0 
1 8.5410059445536781 0 0 1 0 -0 0 0 1 0 -1 0 
2 36.316841864371426 0 0 0 0 1 1 0 -0 -0 1 0 13.887917959908876
1 36.316841864371426 0 14.954346412973905 0 0 1 1 0 -0 -0 1 0 
1 36.316841864371426 0 0 0 0 1 1 0 -0 -0 1 0 
2 2.1727605252488851 0 0 0 0 1 1 0 -0 -0 1 0 9.987154547866794
1 2.1727605252488851 0 2.9255635175981931 0 0 1 1 0 -0 -0 1 0 
1 2.1727605252488851 0 0 0 0 1 1 0 -0 -0 1 0 
Triangulations 0

TShapes 63
Ve
1e-07
0 0 14.9543464129739
0 0

0101101
*
Ve
1e-07
0 0 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  1 0 0 14.9543464129739
2  1 1 0 0 14.9543464129739
2  2 2 0 0 14.9543464129739
0

0101000
-63 0 +62 0 *
Ve
1e-07
0 13.8879179599089 14.9543464129739
0 0

0101101
*
Ed
 1e-07 1 1 0
1  2 0 0 13.8879179599089
2  3 1 0 0 13.8879179599089
2  4 3 0 0 13.8879179599089
0

0101000
-60 0 +63 0 *
Ve
1e-07
0 13.8879179599089 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  3 0 0 14.9543464129739
2  5 1 0 0 14.9543464129739
2  6 4 0 0 14.9543464129739
0

0101000
-60 0 +58 0 *
Ed
 1e-07 1 1 0
1  4 0 0 13.8879179599089
2  7 1 0 0 13.8879179599089
2  8 5 0 0 13.8879179599089
0

0101000
-58 0 +62 0 *
Wi

0101100
-61 0 -59 0 +57 0 +56 0 *
Fa
0  1e-07 1 0

0111000
+55 0 *
Ve
1e-07
8.54100594455368 0 14.9543464129739
0 0

0101101
*
Ve
1e-07
8.54100594455368 0 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  5 0 0 14.9543464129739
2  9 6 0 0 14.9543464129739
2  10 2 0 0 14.9543464129739
0

0101000
-53 0 +52 0 *
Ve
1e-07
8.54100594455368 13.8879179599089 14.9543464129739
0 0

0101101
*
Ed
 1e-07 1 1 0
1  6 0 0 13.8879179599089
2  11 6 0 0 13.8879179599089
2  12 3 0 0 13.8879179599089
0

0101000
-50 0 +53 0 *
Ve
1e-07
8.54100594455368 13.8879179599089 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  7 0 0 14.9543464129739
2  13 6 0 0 14.9543464129739
2  14 4 0 0 14.9543464129739
0

0101000
-50 0 +48 0 *
Ed
 1e-07 1 1 0
1  8 0 0 13.8879179599089
2  15 6 0 0 13.8879179599089
2  16 5 0 0 13.8879179599089
0

0101000
-48 0 +52 0 *
Wi

0101100
-51 0 -49 0 +47 0 +46 0 *
Fa
0  1e-07 6 0

0111000
+45 0 *
Ed
 1e-07 1 1 0
1  9 0 0 8.54100594455368
2  17 2 0 0 8.54100594455368
2  18 5 0 0 8.54100594455368
0

0101000
-52 0 +62 0 *
Ed
 1e-07 1 1 0
1  10 0 0 8.54100594455368
2  19 2 0 0 8.54100594455368
2  20 3 0 0 8.54100594455368
0

0101000
-53 0 +63 0 *
Wi

0101100
-43 0 -51 0 +42 0 +61 0 *
Fa
0  1e-07 2 0

0111000
+41 0 *
Ed
 1e-07 1 1 0
1  11 0 0 8.54100594455368
2  21 4 0 0 8.54100594455368
2  22 5 0 0 8.54100594455368
0

0101000
-48 0 +58 0 *
Ed
 1e-07 1 1 0
1  12 0 0 8.54100594455368
2  23 4 0 0 8.54100594455368
2  24 3 0 0 8.54100594455368
0

0101000
-50 0 +60 0 *
Wi

0101100
-39 0 -47 0 +38 0 +57 0 *
Fa
0  1e-07 4 0

0111000
+37 0 *
Wi

0101100
-56 0 -39 0 +46 0 +43 0 *
Fa
0  1e-07 5 0

0111000
+35 0 *
Wi

0101100
-59 0 -38 0 +49 0 +42 0 *
Fa
0  1e-07 3 0

0111000
+33 0 *
Sh

0101100
-54 0 +44 0 -40 0 +36 0 -34 0 +32 0 *
So

0100000
+31 0 *
Ve
1e-07
50.2047598242803 -3.40155885528469e-15 14.9543464129739
0 0

0101101
*
Ed
 1e-07 1 1 0
1  13 0 0 6.28318530717959
2  25 7 0 0 6.28318530717959
2  26 8 0 0 6.28318530717959
0

0101000
+29 0 -29 0 *
Ve
1e-07
50.2047598242803 -3.40155885528469e-15 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  14 0 0 14.9543464129739
3  27 28CN 7 0 0 14.9543464129739
0

0101000
-29 0 +27 0 *
Ed
 1e-07 1 1 0
1  15 0 0 6.28318530717959
2  29 7 0 0 6.28318530717959
2  30 9 0 0 6.28318530717959
0

0101000
+27 0 -27 0 *
Wi

0101100
-28 0 +26 0 +25 0 -26 0 *
Fa
0  1e-07 7 0

0111000
+24 0 *
Wi

0101100
+28 0 *
Fa
0  1e-07 8 0

0111000
+22 0 *
Wi

0101100
-25 0 *
Fa
0  1e-07 9 0

0111000
-20 0 *
Sh

0101100
+23 0 +21 0 -19 0 *
So

0100000
+18 0 *
Co

0100000
+30 0 +17 0 *
Ve
1e-07
12.1599150731157 -2.446147369927e-15 2.92556351759819
0 0

0101101
*
Ed
 1e-07 1 1 0
1  16 0 0 6.28318530717959
2  31 10 0 0 6.28318530717959
2  32 11 0 0 6.28318530717959
0

0101000
+15 0 -15 0 *
Ve
1e-07
12.1599150731157 -2.446147369927e-15 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  17 0 0 2.92556351759819
3  33 34CN 10 0 0 2.92556351759819
0

0101000
-15 0 +13 0 *
Ed
 1e-07 1 1 0
1  18 0 0 6.28318530717959
2  35 10 0 0 6.28318530717959
2  36 12 0 0 6.28318530717959
0

0101000
+13 0 -13 0 *
Wi

0101100
-14 0 +12 0 +11 0 -12 0 *
Fa
0  1e-07 10 0

0111000
+10 0 *
Wi

0101100
+14 0 *
Fa
0  1e-07 11 0

0111000
+8 0 *
Wi

0101100
-11 0 *
Fa
0  1e-07 12 0

0111000
-6 0 *
Sh

0101100
+9 0 +7 0 -5 0 *
So

0100000
+4 0 *
Co

0100000
+16 2 +3 3 +3 4 +16 5 +3 6 *
Co

1100000
+2 1 +16 7 +2 8 *

</shapes>
</document>
